//! The keys of a descent as people write them. One type, [`Changes`], describes a lesson's settings and every change to
//! them: a compared run, a solution, an edit, a flag or saved progress.

mod mentions;
mod table;
mod values;

pub use table::{Changes, Key};
pub use values::{Batch, Given, Holdout, Loss, LossKey, Order, RateKey, Reduce, choose_from, word};
