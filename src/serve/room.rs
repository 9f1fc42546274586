//! Places for a bounded number of connections: a lobby for those logging in, and seats for those with a notebook.
//!
//! Where a newcomer can displace an older connection it does, since a dead link looks alive for minutes.

use std::collections::HashMap;
use std::net::IpAddr;

use tokio::sync::oneshot;

use super::door::{GUEST, Pass};
use super::limits::NOTEBOOKS_EACH;

/// Held until it is dropped. It resolves if it is given to someone else.
pub type Place = oneshot::Receiver<()>;

/// Places by who holds them, oldest first.
pub struct Room<Holder> {
    places: Vec<(Holder, oneshot::Sender<()>)>,
    capacity: usize,
}

impl<Holder> Room<Holder> {
    pub fn new(capacity: usize) -> Self {
        Self { places: Vec::new(), capacity }
    }

    fn sweep(&mut self) {
        self.places.retain(|(_, held)| !held.is_closed());
    }

    fn is_full(&self) -> bool {
        self.places.len() >= self.capacity
    }

    fn give(&mut self, holder: Holder) -> Place {
        let (held, place) = oneshot::channel();
        self.places.push((holder, held));
        place
    }

    fn displace_oldest(&mut self, among: impl Fn(&Holder) -> bool) {
        if let Some(index) = self.places.iter().position(|(holder, _)| among(holder)) {
            self.places.remove(index);
        }
    }
}

impl Room<IpAddr> {
    /// A place in the lobby. When it is full, the address with the most places gives one up.
    pub fn enter(&mut self, address: IpAddr) -> Place {
        self.sweep();
        if self.is_full() {
            let mut counts = HashMap::new();
            for (holder, _) in &self.places {
                *counts.entry(*holder).or_insert(0) += 1;
            }
            let most = counts.values().max();
            self.displace_oldest(|holder| counts.get(holder) == most);
        }
        self.give(address)
    }
}

impl Room<String> {
    /// A seat, and the id of the progress that goes with it; none if the class is full.
    /// Guests share a login but not a notebook: each takes the first number that is free.
    pub fn seat(&mut self, pass: &Pass) -> Option<(String, Place)> {
        self.sweep();
        let held = |id: &String| self.places.iter().filter(|(holder, _)| holder == id).count();
        let id = match pass {
            Pass::Guest => (1..).map(|number| format!("{GUEST}-{number}")).find(|id| held(id) == 0)?,
            Pass::Learner(learner) => learner.id.clone(),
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

    fn lost(place: &mut Place) -> bool {
        place.try_recv() == Err(TryRecvError::Closed)
    }

    fn learner(id: &str) -> Pass {
        Pass::Learner(Learner { name: id.into(), login: id.into(), id: id.into(), credential: None })
    }

    #[test]
    fn a_full_lobby_costs_the_busiest_address_its_oldest_place() {
        let mut lobby = Room::new(3);
        let mut places = [1, 2, 2, 3].map(|host| lobby.enter(IpAddr::from([127, 0, 0, host])));
        assert_eq!(places.each_mut().map(lost), [false, true, false, false]);
    }

    #[test]
    fn a_fourth_notebook_replaces_that_learners_first() {
        let mut seats = Room::new(10);
        let mut places = ["alan", "ada", "ada", "ada", "ada"].map(|id| seats.seat(&learner(id)).unwrap().1);
        assert_eq!(places.each_mut().map(lost), [false, true, false, false, false]);
    }

    #[test]
    fn a_full_class_takes_back_its_own_and_nobody_else() {
        let mut seats = Room::new(1);
        let (_, mut first) = seats.seat(&learner("ada")).unwrap();
        assert!(seats.seat(&learner("alan")).is_none() && !lost(&mut first));
        assert!(seats.seat(&learner("ada")).is_some() && lost(&mut first));
    }

    #[test]
    fn guests_take_the_first_free_number() {
        let mut seats = Room::new(10);
        let [first, second] = [(); 2].map(|()| seats.seat(&Pass::Guest).unwrap());
        assert_eq!([&first.0, &second.0], ["guest-1", "guest-2"]);
        drop(first);
        assert_eq!(seats.seat(&Pass::Guest).unwrap().0, "guest-1");
    }
}
