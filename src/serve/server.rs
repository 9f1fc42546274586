//! The listening socket, from binding it to a clean stop.

use std::io;
use std::net::SocketAddr;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::SyncSender;
use std::time::Duration;

use russh::keys::HashAlg;
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use tokio::net::{TcpListener, TcpSocket};
use tokio::runtime::{self, Runtime};
use tokio::select;
use tokio::signal::unix::{SignalKind, signal};
use tokio::sync::{Mutex, watch};
use tokio::task::JoinSet;
use tokio::time::sleep;

use super::class::Class;
use super::door::Door;
use super::kiosk::Launcher;
use super::limits::{Limits, WAITING};
use super::room::Room;
use super::school::School;
use super::{passphrase, protocol, visit};
use crate::diagnostic::Diagnostic;

/// A server that has its address and has not yet let anyone in.
pub struct Server {
    pub address: SocketAddr,
    /// The host key's, as `ssh` shows it.
    pub fingerprint: String,
    guest_passphrase: String,
    school: Arc<School>,
    listener: TcpListener,
    runtime: Runtime,
}

impl Server {
    /// Takes the address for a course, or for the built-in one. Comings and goings will be told to `log`.
    pub fn bind(
        address: SocketAddr,
        class: Class,
        course: Option<PathBuf>,
        limits: Limits,
        log: SyncSender<String>,
    ) -> Result<Self, Diagnostic> {
        // One thread moves every learner's bytes. One more hashes passphrases and starts notebooks, in turn, so that
        // no rush of logins takes more than a core.
        let runtime = runtime::Builder::new_current_thread().max_blocking_threads(1).enable_all().build();
        let runtime = runtime.map_err(cannot_serve)?;
        let (listener, address) = runtime.block_on(async { listen(address) }).map_err(|error| {
            Diagnostic::error(format!("cannot listen on {address}: {error}")).help(match error.kind() {
                io::ErrorKind::AddrNotAvailable => "give `--listen` one of this machine's addresses, or 0.0.0.0",
                _ => "choose another port, above 1023, with `--port`",
            })
        })?;
        allow_descriptors(&limits);
        let host_key = class.host_key()?;
        let fingerprint = host_key.fingerprint(HashAlg::Sha256).to_string();
        let (guest_passphrase, guest) = passphrase::generate()?;
        let school = School {
            door: Door::new(class.clone(), guest)?,
            class,
            launcher: Launcher { program: std::env::current_exe().map_err(cannot_serve)?, course },
            limits,
            seats: Mutex::new(Room::new(limits.notebooks)),
            ssh: Arc::new(protocol::config(host_key, &limits)),
            log,
            stop: watch::Sender::new(false),
        };
        Ok(Self { address, fingerprint, guest_passphrase, school: Arc::new(school), listener, runtime })
    }

    /// The passphrase of the guest login, unless the class has a roster.
    pub fn guest_passphrase(&self) -> Result<Option<&str>, Diagnostic> {
        self.school.door.refresh()?;
        Ok(self.school.door.admits_guests().then_some(&self.guest_passphrase))
    }

    /// Serves until a signal says to stop, then waits for every notebook to save.
    pub fn run(self) -> Result<(), Diagnostic> {
        let Self { school, listener, runtime, .. } = self;
        runtime.block_on(async {
            let mut visits = JoinSet::new();
            select! {
                () = accept(listener, &school, &mut visits) => {}
                () = follow_roster(&school) => {}
                signalled = stop_signal() => signalled.map_err(cannot_serve)?,
            }
            school.stop.send_replace(true);
            while visits.join_next().await.is_some() {}
            Ok(())
        })
    }
}

fn cannot_serve(error: io::Error) -> Diagnostic {
    Diagnostic::error(format!("cannot start the server: {error}"))
}

fn listen(address: SocketAddr) -> io::Result<(TcpListener, SocketAddr)> {
    let socket = if address.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
    socket.set_reuseaddr(true)?;
    socket.bind(address)?;
    let bound = socket.local_addr()?;
    Ok((socket.listen(WAITING as u32)?, bound))
}

/// A notebook takes a socket, a pty and a process handle, and the usual allowance is 256 or 1,024 in all.
fn allow_descriptors(limits: &Limits) {
    let needed = (WAITING + 4 * limits.notebooks + 64) as u64;
    let Rlimit { current, maximum } = getrlimit(Resource::Nofile);
    if current.is_some_and(|current| current < needed) {
        setrlimit(Resource::Nofile, Rlimit { current: Some(needed.min(maximum.unwrap_or(needed))), maximum }).ok();
    }
}

async fn accept(listener: TcpListener, school: &Arc<School>, visits: &mut JoinSet<()>) {
    let mut lobby = Room::new(WAITING);
    loop {
        match listener.accept().await {
            Ok((stream, peer)) => {
                let address = peer.ip().to_canonical();
                stream.set_nodelay(true).ok();
                visits.spawn(visit::attend(school.clone(), stream, address, lobby.enter(address)));
            }
            Err(error) => {
                school.log(format!("cannot take a connection: {error}"));
                sleep(Duration::from_millis(200)).await;
            }
        }
        while visits.try_join_next().is_some() {}
    }
}

async fn follow_roster(school: &School) {
    let mut reported = None;
    loop {
        sleep(Duration::from_secs(1)).await;
        let fault = school.door.refresh().err();
        if let Some(new) = fault.as_ref().filter(|_| fault != reported) {
            school.log(new.sentence());
        }
        reported = fault;
    }
}

/// A hangup is left alone, so that `nohup` works. If it does kill the server, the notebooks hang up with it.
async fn stop_signal() -> io::Result<()> {
    let (mut interrupt, mut terminate) = (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
    select! {
        _ = interrupt.recv() => Ok(()),
        _ = terminate.recv() => Ok(()),
    }
}
