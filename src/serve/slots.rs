//! Slots for a bounded number of connections: one set for those logging in, and one for those with a notebook.
//!
//! Where a newcomer can displace an older connection it does, since a dead link looks alive for minutes.

use std::collections::HashMap;
use std::net::IpAddr;

use tokio::sync::oneshot;

use super::limits::NOTEBOOKS_EACH;

/// Held until it is dropped. It resolves if it is given to someone else.
pub type Slot = oneshot::Receiver<()>;

/// Slots by who holds them, oldest first.
pub struct Slots<Holder> {
    slots: Vec<(Holder, oneshot::Sender<()>)>,
    capacity: usize,
}

impl<Holder> Slots<Holder> {
    pub fn new(capacity: usize) -> Self {
        Self { slots: Vec::new(), capacity }
    }

    fn forget_dropped(&mut self) {
        self.slots.retain(|(_, held)| !held.is_closed());
    }

    fn is_full(&self) -> bool {
        self.slots.len() >= self.capacity
    }

    fn give(&mut self, holder: Holder) -> Slot {
        let (held, slot) = oneshot::channel();
        self.slots.push((holder, held));
        slot
    }

    fn displace_oldest(&mut self, among: impl Fn(&Holder) -> bool) {
        if let Some(index) = self.slots.iter().position(|(holder, _)| among(holder)) {
            self.slots.remove(index);
        }
    }
}

impl Slots<IpAddr> {
    /// A slot to log in. When all are taken, the address with the most gives one up.
    pub fn take_for_login(&mut self, address: IpAddr) -> Slot {
        self.forget_dropped();
        if self.is_full() {
            let mut counts = HashMap::new();
            for (holder, _) in &self.slots {
                *counts.entry(*holder).or_insert(0) += 1;
            }
            let most = counts.values().max();
            self.displace_oldest(|holder| counts.get(holder) == most);
        }
        self.give(address)
    }
}

impl Slots<String> {
    /// A slot for a notebook of the learner with this id; none if the class is full.
    pub fn take_for_notebook(&mut self, id: &str) -> Option<Slot> {
        self.forget_dropped();
        let held = self.slots.iter().filter(|(holder, _)| holder == id).count();
        if self.is_full() || held >= NOTEBOOKS_EACH {
            self.displace_oldest(|holder| holder == id);
        }
        (!self.is_full()).then(|| self.give(id.to_owned()))
    }
}

#[cfg(test)]
mod tests {
    use tokio::sync::oneshot::error::TryRecvError;

    use super::*;

    fn lost(slot: &mut Slot) -> bool {
        slot.try_recv() == Err(TryRecvError::Closed)
    }

    #[test]
    fn too_many_logins_at_once_cost_the_busiest_address_its_oldest() {
        let mut logins = Slots::new(3);
        let mut slots = [1, 2, 2, 3].map(|host| logins.take_for_login(IpAddr::from([127, 0, 0, host])));
        assert_eq!(slots.each_mut().map(lost), [false, true, false, false]);
    }

    #[test]
    fn a_fourth_notebook_replaces_that_learners_first() {
        let mut notebooks = Slots::new(10);
        let mut slots = ["alan", "ada", "ada", "ada", "ada"].map(|id| notebooks.take_for_notebook(id).unwrap());
        assert_eq!(slots.each_mut().map(lost), [false, true, false, false, false]);
    }

    #[test]
    fn a_full_class_takes_back_its_own_and_nobody_else() {
        let mut notebooks = Slots::new(1);
        let mut first = notebooks.take_for_notebook("ada").unwrap();
        assert!(notebooks.take_for_notebook("alan").is_none() && !lost(&mut first));
        assert!(notebooks.take_for_notebook("ada").is_some() && lost(&mut first));
    }
}
