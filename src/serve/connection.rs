//! One connection from start to end: the login, the notebook, and the bytes between them.

use std::net::IpAddr;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use pty_process::{ReadPty, WritePty};
use russh::server::Msg;
use russh::{ChannelMsg, ChannelReadHalf, ChannelWriteHalf, Pty};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;
use tokio::select;
use tokio::sync::oneshot;
use tokio::time::{Instant, sleep, timeout, timeout_at};

use super::authenticator::User;
use super::kiosk::{Kiosk, Terminal, window};
use super::limits::GRACE;
use super::protocol::{OpenedChannel, Protocol};
use super::slots::Slot;
use super::state::ServerState;

/// Undoes what a notebook that was killed has left set: mouse, style, hidden cursor, bracketed paste, second screen.
const RESTORE_TERMINAL: &str = "\x1b[?1002l\x1b[?1006l\x1b[m\x1b[?25h\x1b[?2004l\x1b[?1049l";

/// Why a notebook ended, if not because the learner quit it.
#[derive(Clone, Copy, Debug, thiserror::Error)]
enum CloseReason {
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
pub async fn serve(state: Arc<ServerState>, stream: TcpStream, address: IpAddr, login_slot: Slot) {
    let (send_opened, opened) = oneshot::channel();
    let protocol = Protocol::new(state.clone(), address, send_opened);
    let link = async { russh::server::start_stream(state.ssh.clone(), stream, protocol).await?.1.await };
    let mut connection = Connection { state: &state, address, kiosk: None };
    select! {
        ended = link => {
            // The learner's client may say little of why it cannot connect.
            if let Err(russh::Error::NoCommonAlgo { kind, .. }) = ended {
                let kind = format!("{kind:?}").to_lowercase();
                state.log(format!("the client at {address} has no {kind} algorithm in common with the server: it needs updating"));
            }
        }
        _ = connection.run(opened, login_slot) => {}
    }
    if let Some((login, kiosk)) = connection.kiosk {
        kiosk.close().await;
        state.log(format!("{login} left"));
    }
}

struct Connection<'a> {
    state: &'a Arc<ServerState>,
    address: IpAddr,
    /// Kept here, with its learner's login, so that it is closed with care however the link ends.
    kiosk: Option<(String, Kiosk)>,
}

impl Connection<'_> {
    async fn run(&mut self, opened: oneshot::Receiver<OpenedChannel>, login_slot: Slot) -> Option<()> {
        let ready = async {
            let (user, channel) = opened.await.ok()?;
            let (mut input, output) = channel.split();
            Some((user, await_shell(&mut input).await?, input, output))
        };
        let (user, terminal, input, output) = select! {
            ready = timeout(self.state.limits.login, ready) => ready.ok()??,
            _ = login_slot => return None,
            () = self.state.stopping() => return None,
        };
        let outcome = self.run_notebook(&user, terminal, input, &output).await;
        // The client hangs up once it has read the last message, and that ends this wait.
        let leave = async {
            close_channel(&output, outcome).await.ok();
            sleep(GRACE).await;
        };
        timeout(GRACE, leave).await.ok()
    }

    async fn run_notebook(
        &mut self,
        user: &User,
        terminal: Terminal,
        input: ChannelReadHalf,
        output: &ChannelWriteHalf<Msg>,
    ) -> Result<(), CloseReason> {
        let state = self.state;
        terminal.size.ok_or(CloseReason::NoTerminal)?;
        let id = &user.learner().id;
        let slot = state.notebooks.lock().await.take_for_notebook(id).ok_or(CloseReason::Full)?;
        let (launcher, progress) = (state.launcher.clone(), state.class.progress_folder(id));
        let launch = tokio::task::spawn_blocking(move || launcher.launch(&terminal, &progress));
        let kiosk = launch.await.map_err(std::io::Error::from).flatten().map_err(|error| {
            state.log(format!("cannot start a notebook for {}: {error}", user.login()));
            CloseReason::Failed
        })?;
        state.log(format!("{} joined from {}", user.login(), self.address));

        let (_, Kiosk { pty, process }) = self.kiosk.insert((user.login().to_owned(), kiosk));
        let (screen, keyboard) = pty.split();
        let mut relaying_output = pin!(relay_output(screen, output));
        let reason = select! {
            () = &mut relaying_output => None,
            reason = relay_keys(input, keyboard, state.limits.idle) => Some(reason),
            _ = slot => Some(CloseReason::Displaced),
            () = state.authenticator.revoked(user) => Some(CloseReason::Revoked),
            () = state.stopping() => Some(CloseReason::Stopping),
        };
        if reason.is_some() {
            process.interrupt();
            timeout(GRACE, relaying_output).await.ok();
        }
        let status = process.exit().await;
        if reason.is_none() && status.is_none_or(|status| status.code().is_none()) {
            timeout(GRACE, output.data_bytes(RESTORE_TERMINAL)).await.ok();
        }
        match reason {
            None if status.is_some_and(|status| status.success()) => Ok(()),
            reason => Err(reason.unwrap_or(CloseReason::Failed)),
        }
    }
}

/// What the client says of its terminal before it asks for a shell.
async fn await_shell(input: &mut ChannelReadHalf) -> Option<Terminal> {
    let mut terminal = Terminal::default();
    loop {
        match input.wait().await? {
            ChannelMsg::RequestPty { term, col_width, row_height, terminal_modes, .. } => {
                terminal.set_kind(term);
                terminal.is_utf8 = terminal_modes.contains(&(Pty::IUTF8, 1));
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
async fn relay_output(mut screen: ReadPty<'_>, output: &ChannelWriteHalf<Msg>) {
    let (mut writer, mut buffer) = (output.make_writer(), [0; 4096]);
    while let Ok(length @ 1..) = screen.read(&mut buffer).await
        && writer.write_all(&buffer[..length]).await.is_ok()
    {}
}

/// Passes on keys and resizes for as long as keys keep reaching the notebook.
async fn relay_keys(mut input: ChannelReadHalf, mut keyboard: WritePty<'_>, idle: Duration) -> CloseReason {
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
            Ok(None) => return CloseReason::Closed,
            Err(_) => return CloseReason::Idle,
        }
    }
}

async fn close_channel(output: &ChannelWriteHalf<Msg>, outcome: Result<(), CloseReason>) -> Result<(), russh::Error> {
    if let Err(reason) = outcome {
        output.extended_data_bytes(1, format!("{reason}\r\n")).await?;
    }
    output.exit_status(outcome.is_err().into()).await?;
    output.eof().await?;
    output.close().await
}
