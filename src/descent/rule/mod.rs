//! Update rules. A built-in rule and a user's own are both text, which is compiled here.

mod apply;
mod compile;
mod read;
mod scope;

pub use apply::{Applier, RuleInputs, Worked};
pub use compile::Rule;
pub use read::built_in_text;
pub use scope::Context;
