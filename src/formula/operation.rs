//! The operations on single numbers that a formula is made of, and their values.
//!
//! NaN means "no value" and passes through every operation. Infinity only ever means overflow, so `1/0` and `ln(0)`
//! are NaN. Functions come from `libm`, which gives the same bits on every platform.

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    Add,
    Subtract,
    Multiply,
    Divide,
    Power,
    /// A power whose exponent is a small whole constant.
    WholePower,
    Min,
    Max,
    Less,
    AtMost,
    Greater,
    AtLeast,
    Equal,
    Unequal,
    And,
    Or,
    Negate,
    Square,
    Sin,
    Cos,
    Tan,
    Atan,
    Sinh,
    Cosh,
    Tanh,
    Exp,
    Ln,
    Log2,
    Log10,
    Sqrt,
    Abs,
    Floor,
    Sigmoid,
    Relu,
    Sign,
    /// ln(1 + eˣ), without overflow.
    Softplus,
    /// exp(−|x|), from which a sigmoid and a softplus both follow quickly. It has no place in a graph.
    Tail,
    /// The logarithm in the slope of aᵇ along b, which is 0 where a is.
    LnOfBase,
    /// `a`, if that is a whole number from 0 to `b` − 1, and else no value.
    Index,
}

impl Op {
    /// The value at `a` and `b`. An operation on one value ignores `b`.
    #[inline(always)]
    pub fn apply(self, a: f64, b: f64) -> f64 {
        match self {
            Self::Add | Self::Subtract | Self::Multiply | Self::Divide | Self::Negate | Self::Square | Self::Sqrt => {
                self.inlined(a, b)
            }
            _ => self.called(a, b),
        }
    }

    /// Keeps the longer operations out of an evaluator's loop.
    #[inline(never)]
    fn called(self, a: f64, b: f64) -> f64 {
        self.inlined(a, b)
    }

    /// [`Op::apply`], for an operation that is known at compile time.
    #[inline(always)]
    pub(super) fn inlined(self, a: f64, b: f64) -> f64 {
        match self {
            Self::Add => a + b,
            Self::Subtract => a - b,
            Self::Multiply => a * b,
            Self::Negate => -a,
            Self::Square => a * a,
            Self::Abs => a.abs(),
            Self::Sqrt => a.sqrt(),
            Self::Relu if a < 0.0 => 0.0,
            Self::Relu => a,
            Self::Divide if b == 0.0 => f64::NAN,
            Self::Divide => a / b,
            _ if a.is_nan() || b.is_nan() => f64::NAN,
            Self::Power | Self::WholePower if a == 0.0 && b < 0.0 => f64::NAN,
            Self::Ln | Self::Log2 | Self::Log10 if a == 0.0 => f64::NAN,
            Self::LnOfBase | Self::Sign if a == 0.0 => 0.0,
            Self::Power => libm::pow(a, b),
            Self::WholePower => whole_power(a, b as i32),
            Self::Min => a.min(b),
            Self::Max => a.max(b),
            Self::Less => f64::from(a < b),
            Self::AtMost => f64::from(a <= b),
            Self::Greater => f64::from(a > b),
            Self::AtLeast => f64::from(a >= b),
            Self::Equal => f64::from(a == b),
            Self::Unequal => f64::from(a != b),
            Self::And => f64::from(a != 0.0 && b != 0.0),
            Self::Or => f64::from(a != 0.0 || b != 0.0),
            Self::Sin => libm::sin(a),
            Self::Cos => libm::cos(a),
            Self::Tan => libm::tan(a),
            Self::Atan => libm::atan(a),
            Self::Sinh => libm::sinh(a),
            Self::Cosh => libm::cosh(a),
            Self::Tanh => libm::tanh(a),
            Self::Exp => libm::exp(a),
            Self::Ln | Self::LnOfBase => libm::log(a),
            Self::Log2 => libm::log2(a),
            Self::Log10 => libm::log10(a),
            Self::Floor => libm::floor(a),
            Self::Sign => a.signum(),
            Self::Sigmoid => 1.0 / (1.0 + libm::exp(-a)),
            Self::Softplus => a.max(0.0) + libm::log1p(Self::Tail.called(a, a)),
            Self::Tail => libm::exp(-a.abs()),
            Self::Index if a >= 0.0 && a < b && a.fract() == 0.0 => a,
            Self::Index => f64::NAN,
        }
    }

    /// Whether the result is only ever 1 or 0.
    pub fn is_condition(self) -> bool {
        self.is_comparison() || matches!(self, Self::And | Self::Or)
    }

    pub fn is_comparison(self) -> bool {
        matches!(self, Self::Less | Self::AtMost | Self::Greater | Self::AtLeast | Self::Equal | Self::Unequal)
    }
}

/// By repeated squaring, since `f64::powi` may round differently from one platform to the next.
fn whole_power(base: f64, exponent: i32) -> f64 {
    let (mut result, mut square, mut bits) = (1.0, base, exponent.unsigned_abs());
    while bits > 0 {
        if bits & 1 == 1 {
            result *= square;
        }
        square *= square;
        bits >>= 1;
    }
    if exponent < 0 { 1.0 / result } else { result }
}
