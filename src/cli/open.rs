//! Opens the notebook, and says what is left to say when it closes.

use super::{Console, Failure, Outcome};
use crate::progress::{Store, state_dir};
use crate::tui::{self, Options, Subject};

pub fn main(subject: Subject, kiosk: bool, console: &mut Console) -> Outcome {
    #[cfg(unix)]
    if kiosk {
        super::confine::confine();
    }
    // `report --watch` sees who is connected by this.
    let _open = state_dir().ok().filter(|_| kiosk).map(|folder| Store::new(&folder).mark_open());
    let exit = tui::run(subject, Options { ascii: console.ascii, kiosk })?;
    exit.notice.iter().for_each(|notice| console.remark(notice));
    exit.signal.map_or(Ok(()), |signal| Err(Failure::Signal(signal)))
}
