//! One connection from start to end: the login, the notebook, and the bytes between them.

use std::net::IpAddr;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use pty_process::{ReadPty, WritePty};
use russh::server::Msg;
use russh::{ChannelMsg, ChannelReadHalf, ChannelWriteHalf};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;
use tokio::select;
use tokio::sync::oneshot;
use tokio::time::{Instant, sleep, timeout, timeout_at};

use super::door::Pass;
use super::kiosk::{Kiosk, Terminal, window};
use super::limits::GRACE;
use super::protocol::{Arrival, Protocol};
use super::room::Place;
use super::school::School;

/// Undoes what a notebook that was killed has left set: style, hidden cursor, bracketed paste, the second screen.
const RESTORE_TERMINAL: &str = "\x1b[m\x1b[?25h\x1b[?2004l\x1b[?1049l";

/// Why a notebook ended, if not because the learner quit it.
#[derive(Clone, Copy, Debug, thiserror::Error)]
enum Dismissal {
    #[error("downhill needs a terminal: connect with `ssh -t`.")]
    NoTerminal,
    #[error("The class is full. Try again when someone has left.")]
    Full,
    #[error("The notebook failed. Connect again, and tell your teacher if it keeps happening.")]
    Failed,
    #[error("No key was pressed for a long time. Connect again to carry on.")]
    Idle,
    #[error("You have opened the notebook somewhere else, so this one has closed.")]
    Displaced,
    #[error("This login no longer works. Ask your teacher for a new one.")]
    Revoked,
    #[error("The server is stopping. Your progress will be here when it is back.")]
    Stopping,
    #[error("The link was closed.")]
    Closed,
}

/// Serves one client, and returns when both its link and its notebook are gone.
pub async fn attend(school: Arc<School>, stream: TcpStream, address: IpAddr, lobby: Place) {
    let (announce, arrival) = oneshot::channel();
    let protocol = Protocol::new(school.clone(), address, announce);
    let link = async { russh::server::start_stream(school.ssh.clone(), stream, protocol).await?.1.await };
    let mut visit = Visit { school: &school, address, kiosk: None };
    select! {
        _ = link => {}
        _ = visit.run(arrival, lobby) => {}
    }
    if let Some((login, kiosk)) = visit.kiosk {
        kiosk.close().await;
        school.log(format!("{login} left"));
    }
}

struct Visit<'a> {
    school: &'a Arc<School>,
    address: IpAddr,
    /// Kept here, with its learner's login, so that it is closed with care however the link ends.
    kiosk: Option<(String, Kiosk)>,
}

impl Visit<'_> {
    async fn run(&mut self, arrival: oneshot::Receiver<Arrival>, lobby: Place) -> Option<()> {
        let ready = async {
            let (pass, channel) = arrival.await.ok()?;
            let (mut input, output) = channel.split();
            Some((pass, await_shell(&mut input).await?, input, output))
        };
        let (pass, terminal, input, output) = select! {
            ready = timeout(self.school.limits.login, ready) => ready.ok()??,
            _ = lobby => return None,
            () = self.school.stopping() => return None,
        };
        let outcome = self.study(&pass, terminal, input, &output).await;
        // The client hangs up once it has read the farewell, and that ends this wait.
        let leave = async {
            farewell(&output, outcome).await.ok();
            sleep(GRACE).await;
        };
        timeout(GRACE, leave).await.ok()
    }

    async fn study(
        &mut self,
        pass: &Pass,
        terminal: Terminal,
        input: ChannelReadHalf,
        output: &ChannelWriteHalf<Msg>,
    ) -> Result<(), Dismissal> {
        let school = self.school;
        terminal.size.ok_or(Dismissal::NoTerminal)?;
        let (id, seat) = school.seats.lock().await.seat(pass).ok_or(Dismissal::Full)?;
        let (launcher, progress) = (school.launcher.clone(), school.class.progress_folder(&id));
        let launch = tokio::task::spawn_blocking(move || launcher.launch(&terminal, &progress));
        let kiosk = launch.await.map_err(std::io::Error::from).flatten().map_err(|error| {
            school.log(format!("cannot start a notebook for {}: {error}", pass.login()));
            Dismissal::Failed
        })?;
        school.log(format!("{} joined from {}", pass.login(), self.address));

        let (_, Kiosk { pty, process }) = self.kiosk.insert((pass.login().to_owned(), kiosk));
        let (screen, keyboard) = pty.split();
        let mut showing = pin!(show(screen, output));
        let dismissal = select! {
            () = &mut showing => None,
            dismissal = relay_keys(input, keyboard, school.limits.idle) => Some(dismissal),
            _ = seat => Some(Dismissal::Displaced),
            () = school.door.revoked(pass) => Some(Dismissal::Revoked),
            () = school.stopping() => Some(Dismissal::Stopping),
        };
        if dismissal.is_some() {
            process.interrupt();
            timeout(GRACE, showing).await.ok();
        }
        let status = process.exit().await;
        if dismissal.is_none() && status.is_none_or(|status| status.code().is_none()) {
            timeout(GRACE, output.data_bytes(RESTORE_TERMINAL)).await.ok();
        }
        match dismissal {
            None if status.is_some_and(|status| status.success()) => Ok(()),
            dismissal => Err(dismissal.unwrap_or(Dismissal::Failed)),
        }
    }
}

/// What the client says of its terminal before it asks for a shell.
async fn await_shell(input: &mut ChannelReadHalf) -> Option<Terminal> {
    let mut terminal = Terminal::default();
    loop {
        match input.wait().await? {
            ChannelMsg::RequestPty { term, col_width, row_height, .. } => {
                terminal.set_kind(term);
                terminal.size = Some(window(col_width, row_height));
            }
            ChannelMsg::SetEnv { variable_name, variable_value, .. } => {
                terminal.set_locale(&variable_name, variable_value);
            }
            ChannelMsg::RequestShell { .. } => return Some(terminal),
            _ => {}
        }
    }
}

/// Copies the notebook's output until it ends. The channel's writer waits for the client, so one that stops reading
/// holds up its own notebook and queues nothing here.
async fn show(mut screen: ReadPty<'_>, output: &ChannelWriteHalf<Msg>) {
    let (mut writer, mut buffer) = (output.make_writer(), [0; 4096]);
    while let Ok(length @ 1..) = screen.read(&mut buffer).await
        && writer.write_all(&buffer[..length]).await.is_ok()
    {}
}

/// Passes on keys and resizes for as long as keys keep reaching the notebook.
async fn relay_keys(mut input: ChannelReadHalf, mut keyboard: WritePty<'_>, idle: Duration) -> Dismissal {
    let mut deadline = Instant::now() + idle;
    loop {
        match timeout_at(deadline, input.wait()).await {
            Ok(Some(ChannelMsg::Data { data })) => {
                deadline = Instant::now() + idle;
                // A notebook that has ended takes no keys, and the end of its output says so.
                timeout_at(deadline, keyboard.write_all(&data)).await.ok();
            }
            Ok(Some(ChannelMsg::WindowChange { col_width, row_height, .. })) => {
                keyboard.resize(window(col_width, row_height)).ok();
            }
            Ok(Some(_)) => {}
            Ok(None) => return Dismissal::Closed,
            Err(_) => return Dismissal::Idle,
        }
    }
}

async fn farewell(output: &ChannelWriteHalf<Msg>, outcome: Result<(), Dismissal>) -> Result<(), russh::Error> {
    if let Err(dismissal) = outcome {
        output.extended_data_bytes(1, format!("{dismissal}\r\n")).await?;
    }
    output.exit_status(outcome.is_err().into()).await?;
    output.eof().await?;
    output.close().await
}
