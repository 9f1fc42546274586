//! Slots for a bounded number of connections: one set for those logging in, and one for those with a notebook.
//!
//! Where a newcomer can displace an older connection it does, since a dead link looks alive for minutes.

use std::collections::HashMap;
use std::net::IpAddr;

use tokio::sync::oneshot;

use super::authenticator::{GUEST, User};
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
    /// A slot for a notebook, and the id of the progress that goes with it; none if the class is full.
    /// Guests share a login but not a notebook: each takes the first number that is free.
    pub fn take_for_notebook(&mut self, user: &User) -> Option<(String, Slot)> {
        self.forget_dropped();
        let held = |id: &String| self.slots.iter().filter(|(holder, _)| holder == id).count();
        let id = match user {
            User::Guest => (1..).map(|number| format!("{GUEST}-{number}")).find(|id| held(id) == 0)?,
            User::Learner(learner) => learner.id.clone(),
        };
        if self.is_full() || held(&id) >= NOTEBOOKS_EACH {
            self.displace_oldest(|holder| *holder == id);
        }
        (!self.is_full()).then(|| (id.clone(), self.give(id)))
    }
}

#[cfg(test)]
mod tests {
    use tokio::sync::oneshot::error::TryRecvError;

    use super::*;
    use crate::serve::Learner;

    fn lost(slot: &mut Slot) -> bool {
        slot.try_recv() == Err(TryRecvError::Closed)
    }

    fn learner(id: &str) -> User {
        User::Learner(Learner { name: id.into(), login: id.into(), id: id.into(), credential: None })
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
        let mut slots =
            ["alan", "ada", "ada", "ada", "ada"].map(|id| notebooks.take_for_notebook(&learner(id)).unwrap().1);
        assert_eq!(slots.each_mut().map(lost), [false, true, false, false, false]);
    }

    #[test]
    fn a_full_class_takes_back_its_own_and_nobody_else() {
        let mut notebooks = Slots::new(1);
        let (_, mut first) = notebooks.take_for_notebook(&learner("ada")).unwrap();
        assert!(notebooks.take_for_notebook(&learner("alan")).is_none() && !lost(&mut first));
        assert!(notebooks.take_for_notebook(&learner("ada")).is_some() && lost(&mut first));
    }

    #[test]
    fn guests_take_the_first_free_number() {
        let mut notebooks = Slots::new(10);
        let [first, second] = [(); 2].map(|()| notebooks.take_for_notebook(&User::Guest).unwrap());
        assert_eq!([&first.0, &second.0], ["guest-1", "guest-2"]);
        drop(first);
        assert_eq!(notebooks.take_for_notebook(&User::Guest).unwrap().0, "guest-1");
    }
}
