//! A thread that ends the program after Ctrl-C, a signal or a hang-up, if the main thread is too busy to.
//!
//! The two threads share the device behind a lock. The main thread holds it while it waits for keys, so an idle
//! notebook costs nothing here. While the main thread computes, this one reads the terminal in its place.

use std::io;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use std::thread::sleep;
use std::time::{Duration, Instant};

use super::device::Device;

const PERIOD: Duration = Duration::from_millis(50);
/// The time from an interrupt until the main thread is given up on, and until the last act must be done.
const GRACE: Duration = Duration::from_millis(400);
const DEADLINE: Duration = Duration::from_millis(700);

/// It is given the time that it may take.
type LastAct = Box<dyn Fn(Duration) + Send + Sync>;

/// The thread outlives this handle, so that signals still end a program that is stuck on its way out.
pub struct Watchdog(Arc<Shared>);

struct Shared {
    device: Mutex<Device>,
    last_act: OnceLock<LastAct>,
}

impl Watchdog {
    pub fn start(device: Device) -> io::Result<Self> {
        let shared = Arc::new(Shared { device: Mutex::new(device), last_act: OnceLock::new() });
        let watchdog = Self(shared.clone());
        std::thread::Builder::new().spawn(move || shared.watch()).inspect_err(|_| watchdog.device().leave())?;
        Ok(watchdog)
    }

    pub fn device(&self) -> MutexGuard<'_, Device> {
        self.0.device()
    }

    pub fn before_exit(&self, last_act: LastAct) {
        self.0.last_act.get_or_init(|| last_act);
    }
}

impl Shared {
    fn device(&self) -> MutexGuard<'_, Device> {
        self.device.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn watch(&self) {
        let interrupt = loop {
            sleep(PERIOD);
            if let Some(interrupt) = self.device().check_for_interrupt() {
                break interrupt;
            }
        };
        let time_until = |delay| (interrupt.at + delay).saturating_duration_since(Instant::now());
        sleep(time_until(GRACE));
        if let Some(last_act) = self.last_act.get() {
            last_act(time_until(DEADLINE));
        }
        // The lock is kept to the end, so that the main thread cannot draw on the restored terminal.
        let mut device = self.device();
        device.leave();
        std::process::exit(interrupt.signal.map_or(0, |signal| 128 + signal));
    }
}
