//! Saves changes on a thread of its own, so that a slow disk never delays a key and a long computation never delays a
//! save.

use std::io;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use super::change::Change;
use super::store::{Store, StoreNotice, Stored, Written};
use crate::files::Stamp;

/// After a save, changes are gathered for this long before the next.
const GATHER: Duration = Duration::from_millis(400);

/// A handle on the thread, which runs until the program ends.
#[derive(Clone)]
pub struct Saver(Arc<Shared>);

struct Shared {
    store: Store,
    queue: Mutex<Queue>,
    /// Signals any change to the queue.
    changed: Condvar,
}

#[derive(Default)]
struct Queue {
    /// The changes that are not in the file yet, oldest first.
    unsaved: Vec<Change>,
    /// How many of them are being written now.
    writing: usize,
    /// Whether there is a reason to save that the thread has not yet acted on.
    is_due: bool,
    /// Whether someone is waiting for the save.
    is_urgent: bool,
    /// The file's stamp, unless another terminal has saved since [`Saver::has_changed_elsewhere`] was last called.
    known: Option<Stamp>,
    failures: usize,
    notice: Option<StoreNotice>,
}

impl Saver {
    pub fn start(store: Store) -> io::Result<Self> {
        let queue = Mutex::new(Queue { known: store.stamp(), ..Queue::default() });
        let shared = Arc::new(Shared { store, queue, changed: Condvar::new() });
        let saver = Self(shared.clone());
        std::thread::Builder::new().spawn(move || shared.keep_saving())?;
        Ok(saver)
    }

    pub fn add(&self, changes: impl IntoIterator<Item = Change>) {
        let mut queue = self.0.queue();
        for change in changes {
            let writing = queue.writing;
            if !queue.unsaved[writing..].last_mut().is_some_and(|last| last.extend(&change)) {
                queue.unsaved.push(change);
            }
            if !std::mem::replace(&mut queue.is_due, true) {
                self.0.changed.notify_all();
            }
        }
    }

    /// What is in the file now, with the changes that are still on their way to it.
    pub fn read(&self) -> Stored {
        // The queue is copied first: a change that leaves it meanwhile is then applied twice, which does no harm.
        let unsaved = self.0.queue().unsaved.clone();
        let mut stored = self.0.store.read().unwrap_or_default();
        unsaved.iter().for_each(|change| stored.progress.apply(change));
        stored
    }

    /// Whether another terminal, or `downhill reset`, has changed the file since the last call.
    pub fn has_changed_elsewhere(&self) -> bool {
        let stamp = self.0.store.stamp();
        std::mem::replace(&mut self.0.queue().known, stamp) != stamp
    }

    /// Whether a notice may yet come of the changes so far.
    pub fn is_busy(&self) -> bool {
        let queue = self.0.queue();
        queue.is_busy() || queue.notice.is_some()
    }

    pub fn take_notice(&self) -> Option<StoreNotice> {
        self.0.queue().notice.take()
    }

    /// Saves everything now, and waits for that at most so long.
    pub fn flush(&self, patience: Duration) {
        let mut queue = self.0.queue();
        queue.is_due |= queue.unsaved.len() > queue.writing;
        queue.is_urgent = true;
        self.0.changed.notify_all();
        let waited = self.0.changed.wait_timeout_while(queue, patience, |queue| queue.is_busy());
        waited.unwrap_or_else(PoisonError::into_inner).0.is_urgent = false;
    }
}

impl Queue {
    fn is_busy(&self) -> bool {
        self.is_due || self.writing > 0
    }
}

impl Shared {
    fn queue(&self) -> MutexGuard<'_, Queue> {
        self.queue.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn keep_saving(&self) {
        let mut written = None;
        loop {
            drop(self.changed.wait_while(self.queue(), |queue| !queue.is_due));
            written = self.save(written);
            self.changed.notify_all();
            drop(self.changed.wait_timeout_while(self.queue(), GATHER, |queue| !(queue.is_urgent && queue.is_due)));
        }
    }

    fn save(&self, last: Option<Written>) -> Option<Written> {
        let changes = {
            let mut queue = self.queue();
            (queue.is_due, queue.writing) = (false, queue.unsaved.len());
            queue.unsaved.clone()
        };
        let outcome = self.store.save(&changes, last);
        let mut queue = self.queue();
        queue.writing = 0;
        match outcome {
            Ok(saved) => {
                queue.unsaved.drain(..changes.len());
                queue.notice = saved.notice.or(queue.notice.take());
                if queue.known == saved.stamps.0 {
                    queue.known = saved.stamps.1;
                }
                Some(saved.written)
            }
            // The first failure gets a second try, and the second a notice. Changes that failed go with the next ones.
            Err(error) => {
                queue.failures += 1;
                match queue.failures {
                    1 => queue.is_due = true,
                    2 => queue.notice = Some(StoreNotice::CannotSave(error)),
                    _ => {}
                }
                None
            }
        }
    }
}
