//! Operations on whole arrays, each made from a few kinds of node. The caller has checked the shapes.

use super::nodes::{Graph, Kind, Node};
use crate::formula::array::Strides;
use crate::formula::{Array, Op, Shape};

impl Graph {
    pub(super) fn view(&mut self, of: Node, strides: Strides, shape: Shape) -> Node {
        let is_whole = strides.first == 0 && strides.step(shape) == Some(1);
        match self.kind(of) {
            _ if is_whole && shape == self.shape(of) => of,
            Kind::View(inner) if inner.step(self.shape(of)) == Some(1) => {
                self.view(self.operands(of)[0], Strides { first: inner.first + strides.first, ..strides }, shape)
            }
            Kind::ConstantArray(array) if shape == Shape::Number => self.constant(self.array(array)[strides.first]),
            Kind::Stack if shape == Shape::Number && self.operands(of).len() == self.shape(of).size() => {
                self.reshape(self.operands(of)[strides.first], shape)
            }
            _ => self.node(Kind::View(strides), vec![of], shape),
        }
    }

    /// The reverse of [`Graph::view`], giving an array of this shape.
    pub(super) fn spread(&mut self, of: Node, strides: Strides, shape: Shape) -> Node {
        let is_every_entry_once = strides.first == 0 && self.shape(of).size() == shape.size();
        if is_every_entry_once && strides.step(self.shape(of)) == Some(1) {
            self.reshape(of, shape)
        } else if is_every_entry_once && strides.steps == [1, self.shape(of).sides()[0]] {
            let turned = self.transpose(of);
            self.reshape(turned, shape)
        } else {
            self.node(Kind::Spread(strides), vec![of], shape)
        }
    }

    /// So many of the entries, from `first` on, as an array of this shape.
    pub fn slice(&mut self, of: Node, first: usize, shape: Shape) -> Node {
        self.view(of, Strides::in_order(shape, first), shape)
    }

    pub fn reshape(&mut self, of: Node, shape: Shape) -> Node {
        self.slice(of, 0, shape)
    }

    /// A vector or a number is its own transpose, as in NumPy.
    pub fn transpose(&mut self, of: Node) -> Node {
        let Shape::Matrix(rows, columns) = self.shape(of) else { return of };
        self.view(of, Strides { first: 0, steps: [1, columns] }, Shape::Matrix(columns, rows))
    }

    /// The array with each side of length 1 repeated to fill the shape.
    pub fn broadcast(&mut self, of: Node, shape: Shape) -> Node {
        let [rows, columns] = self.shape(of).sides();
        let steps = [if rows == 1 { 0 } else { columns }, usize::from(columns > 1)];
        self.view(of, Strides { first: 0, steps }, shape)
    }

    pub fn stack(&mut self, parts: Vec<Node>, shape: Shape) -> Node {
        if let [only] = parts[..] { self.reshape(only, shape) } else { self.node(Kind::Stack, parts, shape) }
    }

    /// `a @ b`, where a vector on the left counts as a row, and one on the right as a column.
    pub fn matrix_product(&mut self, a: Node, b: Node) -> Node {
        let [rows, inner] = self.shape(a).sides();
        let columns = self.shape(b).size() / inner;
        let shape = match (self.shape(a), self.shape(b)) {
            (Shape::Matrix(..), Shape::Matrix(..)) => Shape::Matrix(rows, columns),
            (Shape::Matrix(..), _) | (_, Shape::Matrix(..)) => Shape::Vector(rows * columns),
            _ => Shape::Number,
        };
        let operands =
            vec![self.reshape(a, Shape::Matrix(rows, inner)), self.reshape(b, Shape::Matrix(inner, columns))];
        let product = self.node(Kind::Product, operands, Shape::Matrix(rows, columns));
        self.reshape(product, shape)
    }

    /// `v[i]`, `W[i]` or `W[i, j]`. An index may be a vector. `None` if the indices' shapes do not fit together.
    pub fn index(&mut self, array: Node, indices: &[Node]) -> Option<Node> {
        let shape = self.shape(array);
        let [rows, columns] = shape.sides();
        let places = match (shape, indices) {
            (Shape::Matrix(..), [row]) if let Some(row) = self.number(*row) => {
                return Some(self.slice(array, row as usize * columns, Shape::Vector(columns)));
            }
            (Shape::Matrix(..), [row]) => {
                let row = match self.shape(*row) {
                    Shape::Number => *row,
                    Shape::Vector(length) => self.reshape(*row, Shape::Matrix(length, 1)),
                    Shape::Matrix(..) => return None,
                };
                let every_column = self.constant_array(&Array::vector((0..columns).map(|at| at as f64).collect()));
                self.places(row, every_column, [rows, columns])?
            }
            (_, [row, column]) => self.places(*row, *column, [rows, columns])?,
            _ => self.checked_index(indices[0], columns),
        };
        Some(match self.number(places) {
            Some(place) => self.slice(array, place as usize, Shape::Number),
            None => self.node(Kind::Take, vec![array, places], self.shape(places)),
        })
    }

    /// The places, among a matrix's listed entries, of those in these rows and columns.
    fn places(&mut self, row: Node, column: Node, [rows, columns]: [usize; 2]) -> Option<Node> {
        let shape = self.shape(row).broadcast(self.shape(column))?;
        let (row, column) = (self.checked_index(row, rows), self.checked_index(column, columns));
        let row_length = self.constant(columns as f64);
        let row_start = self.binary(Op::Multiply, row, row_length);
        let [row_start, column] = [row_start, column].map(|part| self.broadcast(part, shape));
        Some(self.binary(Op::Add, row_start, column))
    }

    fn checked_index(&mut self, index: Node, length: usize) -> Node {
        let length = self.constant(length as f64);
        self.binary(Op::Index, index, length)
    }

    /// The array with new values at these places among its listed entries.
    pub fn replace(&mut self, array: Node, places: Node, values: Node) -> Node {
        let ones = self.constant(1.0);
        let [is_replaced, placed] = [ones, values].map(|entries| {
            let entries = self.broadcast(entries, self.shape(places));
            self.node(Kind::Put, vec![entries, places], self.shape(array))
        });
        self.choose(is_replaced, placed, array)
    }

    pub fn sum(&mut self, of: Node) -> Node {
        if self.shape(of).size() == 1 {
            return self.reshape(of, Shape::Number);
        }
        self.node(Kind::Spread(Strides::REPEATED), vec![of], Shape::Number)
    }

    pub fn mean(&mut self, of: Node) -> Node {
        let (sum, count) = (self.sum(of), self.constant(self.shape(of).size() as f64));
        self.binary(Op::Divide, sum, count)
    }

    /// The root of the sum of squares. As in PyTorch, its slope at 0 is 0.
    pub fn norm(&mut self, of: Node) -> Node {
        let squares = self.unary(Op::Square, of);
        let sum = self.sum(squares);
        let (root, zero) = (self.unary(Op::Sqrt, sum), self.constant(0.0));
        self.choose(sum, root, zero)
    }

    pub fn greatest(&mut self, of: Node) -> Node {
        self.node(Kind::Greatest, vec![of], Shape::Number)
    }

    pub fn least(&mut self, of: Node) -> Node {
        let negated = self.unary(Op::Negate, of);
        let greatest = self.greatest(negated);
        self.unary(Op::Negate, greatest)
    }

    pub fn log_sum_exp(&mut self, of: Node) -> Node {
        let (greatest, _, sum) = self.exponentials(of);
        let logarithm = self.unary(Op::Ln, sum);
        let value = self.binary(Op::Add, greatest, logarithm);
        self.node(Kind::LogSumExp, vec![of, value], Shape::Number)
    }

    pub fn softmax(&mut self, of: Node) -> Node {
        let (_, exponentials, sum) = self.exponentials(of);
        let value = self.binary(Op::Divide, exponentials, sum);
        self.node(Kind::Softmax, vec![of, value], self.shape(of))
    }

    /// The greatest entry, the exponential of each entry less that, which cannot overflow, and their sum.
    fn exponentials(&mut self, of: Node) -> (Node, Node, Node) {
        let greatest = self.greatest(of);
        let lowered = self.binary(Op::Subtract, of, greatest);
        let exponentials = self.unary(Op::Exp, lowered);
        (greatest, exponentials, self.sum(exponentials))
    }

    /// The number of rows.
    pub fn row_count(&mut self) -> Node {
        let one = self.constant(1.0);
        self.node(Kind::SumRows, vec![one], Shape::Number)
    }

    /// The sum over the rows. Whatever is the same in every row is done once, outside the sum.
    pub fn sum_rows(&mut self, of: Node) -> Node {
        match (self.kind(of), self.operands(of).to_vec().as_slice()) {
            _ if !self.is_per_row(of) => {
                let count = self.row_count();
                self.binary(Op::Multiply, of, count)
            }
            (Kind::Apply(Op::Negate), &[inner, _]) => {
                let sum = self.sum_rows(inner);
                self.unary(Op::Negate, sum)
            }
            (Kind::Apply(Op::Multiply), &[factor, inner]) if self.number(factor).is_some() => {
                let sum = self.sum_rows(inner);
                self.binary(Op::Multiply, factor, sum)
            }
            (Kind::View(strides), &[inner]) if self.shape(inner).size() <= self.shape(of).size() => {
                let sum = self.sum_rows(inner);
                self.view(sum, strides, self.shape(of))
            }
            _ => self.node(Kind::SumRows, vec![of], self.shape(of)),
        }
    }
}
