//! The methods, as far as the diagnosis tells them apart.

use crate::descent::{Search, Settings};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Method {
    Rule(Rule),
    Search(Search),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Rule {
    Plain,
    Momentum { momentum: f64 },
    Nesterov { momentum: f64 },
    Adagrad {},
    Rmsprop {},
    Adam { momentum: f64 },
    Other,
}

impl Method {
    pub const PLAIN: Self = Self::Rule(Rule::Plain);

    pub fn seeks_its_rate(self) -> bool {
        matches!(self, Self::Search(search) if search != Search::Newton)
    }
}

pub trait KindOfMethod {
    fn kind_of_method(&self) -> Method;
}

impl KindOfMethod for Settings {
    fn kind_of_method(&self) -> Method {
        let momentum = self.method_key("momentum").unwrap_or(0.0);
        let rule = match self.built_in().map(|method| method.name.as_str()) {
            Some("gd") => Rule::Plain,
            Some("momentum") => Rule::Momentum { momentum },
            Some("nesterov") => Rule::Nesterov { momentum },
            Some("adagrad") => Rule::Adagrad {},
            Some("rmsprop") => Rule::Rmsprop {},
            Some("adam") => Rule::Adam { momentum },
            _ => Rule::Other,
        };
        self.search().map_or(Method::Rule(rule), Method::Search)
    }
}
