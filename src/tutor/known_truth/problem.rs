//! Random problems whose truth is known by construction. Each is a plain shape in coordinates u, which are then turned,
//! shifted and scaled to give the parameters.

use std::sync::{Arc, LazyLock};

use rand_pcg::Pcg64Mcg;

use crate::data::{Column, Table, draw, stream};
use crate::descent::{MethodName, Settings, Tables};
use crate::formula::Function;

/// A bound that blocks the way down keeps u₀ above this.
pub const WALL: f64 = 0.5;

/// Each row tilts the cost by z, and the tilts add up to 0.
static TABLES: LazyLock<Arc<Tables>> = LazyLock::new(|| {
    let tilts = [0.25, -1.0, 0.5, 1.5, -0.25, -0.75, 1.0, -1.5, 0.75, -0.5, 0.125, -0.125];
    Arc::new([("tilts".to_owned(), Arc::new(Table::new(vec![Column::from_numbers("z", tilts.into())])))].into())
});

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Shape {
    Bowl,
    /// Convex, with straight sides far out.
    Cone,
    Valley,
    BentValley,
    /// Two dips, at u₀ = ±1, with a saddle between them, or with one parameter a hilltop.
    Saddle,
    Plateau,
    Kink,
    Slope,
    Fade,
}

use Shape::*;

impl Shape {
    const ALL: [Self; 9] = [Bowl, Cone, Valley, BentValley, Saddle, Plateau, Kink, Slope, Fade];

    /// In `A` and `B`, which stand for u₀ and u₁.
    fn formula(self) -> &'static str {
        match self {
            Bowl => "(A^2 + B^2)/2",
            Cone => "sqrt(1 + A^2 + B^2) - 1",
            Valley => "(A^2/300 + B^2)/2",
            BentValley => "(A^2/30 + (B - A^2/2)^2)/2",
            Saddle => "(A^2 - 1)^2/8 + B^2/2",
            Plateau => "1 - exp(-(A^2 + B^2)/2)",
            Kink => "abs(A)/3 + abs(B)",
            Slope => "A + B^2/2",
            Fade => "exp(A) + B^2/2",
        }
    }

    pub fn height(self, [a, b]: [f64; 2]) -> f64 {
        match self {
            Bowl => (a * a + b * b) / 2.0,
            Cone => 1_f64.hypot(a.hypot(b)) - 1.0,
            Valley => (a * a / 300.0 + b * b) / 2.0,
            BentValley => (a * a / 30.0 + (b - a * a / 2.0).powi(2)) / 2.0,
            Saddle => (a * a - 1.0).powi(2) / 8.0 + b * b / 2.0,
            Plateau => -(-(a * a + b * b) / 2.0).exp_m1(),
            Kink => a.abs() / 3.0 + b.abs(),
            Slope => a + b * b / 2.0,
            Fade => a.exp() + b * b / 2.0,
        }
    }

    pub fn is_convex(self) -> bool {
        !matches!(self, BentValley | Saddle | Plateau)
    }
}

pub struct Problem {
    pub shape: Shape,
    pub keys: String,
    pub settings: Arc<Settings>,
    pub has_wall: bool,
    centre: [f64; 2],
    units: [f64; 2],
    angle: f64,
}

struct Dice(Pcg64Mcg);

impl Dice {
    fn between(&mut self, low: f64, high: f64) -> f64 {
        low + (high - low) * draw(Function::Uniform, &mut self.0)
    }

    fn decades(&mut self, low: f64, high: f64) -> f64 {
        10_f64.powf(self.between(low, high))
    }

    fn one_in(&mut self, times: u32) -> bool {
        self.between(0.0, times.into()) < 1.0
    }

    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.between(0.0, choices.len() as f64) as usize].clone()
    }
}

impl Problem {
    pub fn new(seed: u64) -> Self {
        let mut dice = Dice(stream(14, seed));
        let shape = dice.pick(&Shape::ALL);
        let size = if !matches!(shape, Valley | BentValley) && dice.one_in(3) { 1 } else { 2 };
        let has_wall = matches!(shape, Bowl | Cone | Valley | Kink | Slope | Fade) && dice.one_in(6);
        let angle = if size == 1 || has_wall || dice.one_in(4) { 0.0 } else { dice.between(0.0, 6.3) };
        let unit = dice.decades(-6.0, 6.0);
        let units = [unit, if dice.one_in(4) { dice.decades(-6.0, 6.0) } else { unit }];
        let centre = units.map(|unit| if dice.one_in(2) { 0.0 } else { unit * dice.decades(-1.0, 3.0) });
        let height = dice.decades(-6.0, 6.0);
        let level = if dice.one_in(2) { 0.0 } else { height * dice.between(-100.0, 100.0) };

        let far = if shape == Plateau { 4.0 } else { 3.0 };
        let mut start = [dice.between(1.0, far), if size == 2 { dice.between(-far, far) } else { 0.0 }];
        if shape == Saddle && dice.one_in(2) {
            start[0] = 0.0;
        }
        let (sin, cos) = angle.sin_cos();
        let start = [cos * start[0] - sin * start[1], sin * start[0] + cos * start[1]];
        let at = |entry: usize, offset: f64| format!("{:e}", centre[entry] + units[entry] * offset);
        let each = |value: &dyn Fn(usize) -> String| {
            (0..size).map(|entry| format!("{} = {}", ["x", "y"][entry], value(entry))).collect::<Vec<_>>().join(", ")
        };
        let mut keys = vec![format!("start = {{ {} }}", each(&|entry| at(entry, start[entry])))];
        if has_wall {
            keys.push(format!("bounds = {{ x = [{}, inf] }}", at(0, WALL)));
        } else if !matches!(shape, Slope | Fade) && dice.one_in(5) {
            keys.push(format!(
                "bounds = {{ {} }}",
                each(&|entry| format!("[{}, {}]", at(entry, -6.0), at(entry, 7.0)))
            ));
        }

        let [p, q] = [0, 1].map(|entry| format!("({} - {:e})/{:e}", ["x", "y"][entry], centre[entry], units[entry]));
        let [a, b] = match size {
            1 => [format!("({p})"), "0".to_owned()],
            _ => [format!("({cos:e}*{p} + {sin:e}*{q})"), format!("({cos:e}*{q} - {sin:e}*{p})")],
        };
        let mut formula = shape.formula().to_owned();
        let method = dice.pick(&MethodName::all().collect::<Vec<_>>()).built_in();
        if method.search.is_none() && dice.one_in(3) {
            // Far out on a plateau, the rounding of straight tilts would outweigh the shape itself.
            let tilt = if shape == Plateau { "sin(A + B)" } else { "(A + B)" };
            formula += &format!(" + {:e}*z*{tilt}", dice.decades(-2.0, 0.0));
            let order = dice.pick(&["shuffle", "cycle", "random"]);
            keys.push(format!("data = 'tilts'\nbatch = {}\norder = '{order}'", dice.pick(&[1, 3])));
        }
        keys.push(format!("function = '{level:e} + {height:e}*({})'", formula.replace('A', &a).replace('B', &b)));

        let shortest = units[..size].iter().copied().fold(f64::INFINITY, f64::min);
        let usual_rate = match method.name.as_str() {
            "newton" => dice.pick(&[1.0, 1.0, 0.1]),
            _ if method.keys.contains_key("epsilon") => shortest / 3.0 * dice.decades(-3.0, 1.5),
            _ => shortest * shortest / height * dice.decades(-3.0, 1.2),
        };
        keys.push(match dice.one_in(12) {
            true => format!("update = 'theta = theta {} rate*g'", dice.pick(&["+", "-"])),
            false => format!("method = '{}'", method.name),
        });
        keys.push(match method.search.is_none() && dice.one_in(6) {
            true => format!("rate = '{:e}/(t + 3)'", 3.0 * usual_rate),
            false => format!("rate = {usual_rate:e}"),
        });
        keys.push(format!("steps = {}", dice.pick(&[12, 40, 100, 200])));

        let keys = keys.join("\n");
        let settings = Arc::new(Settings::new(toml::from_str(&keys).unwrap(), TABLES.clone()).unwrap());
        Self { shape, keys, settings, has_wall, centre, units, angle }
    }

    /// The coordinates u of a point.
    pub fn place(&self, theta: &[f64]) -> [f64; 2] {
        let [p, q] = [0, 1].map(|at| theta.get(at).map_or(0.0, |value| (value - self.centre[at]) / self.units[at]));
        let (sin, cos) = self.angle.sin_cos();
        [cos * p + sin * q, cos * q - sin * p]
    }

    /// The minimum that is nearest to a place, if there is any.
    pub fn minimum_near(&self, place: [f64; 2]) -> Option<[f64; 2]> {
        match self.shape {
            _ if self.has_wall => Some([WALL, 0.0]),
            Slope | Fade => None,
            Saddle => Some([1_f64.copysign(place[0]), 0.0]),
            _ => Some([0.0, 0.0]),
        }
    }
}
