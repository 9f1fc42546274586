//! The parts of a chart that do not change from step to step, such as its terrain, kept from one frame to the next.

use std::any::{Any, TypeId};
use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use crate::plot::chart::Panel;
use crate::plot::scale::Extent;

/// What a background depends on: the panel, the ranges shown, and a number such as the turn of a 3-D view.
pub type Framing = (Panel, [Extent; 2], i32);

/// The last few backgrounds of each type, since a lesson may show two maps of one run at once.
#[derive(Default)]
pub struct Backgrounds(RefCell<HashMap<TypeId, Vec<Background>>>);

struct Background {
    framing: Framing,
    content: Rc<dyn Any>,
}

impl Backgrounds {
    /// What `make` gave for this framing before, or else gives now.
    pub fn get<T: 'static>(&self, framing: Framing, make: impl FnOnce() -> T) -> Rc<T> {
        let mut all = self.0.borrow_mut();
        let kept = all.entry(TypeId::of::<T>()).or_default();
        if let Some(Ok(content)) =
            kept.iter().find(|old| old.framing == framing).map(|old| old.content.clone().downcast())
        {
            return content;
        }
        let content = Rc::new(make());
        kept.truncate(1);
        kept.insert(0, Background { framing, content: content.clone() });
        content
    }
}
