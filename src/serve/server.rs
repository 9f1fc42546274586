//! The listening socket, from binding it to a clean stop.

use std::ffi::OsString;
use std::io;
use std::net::SocketAddr;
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
use tokio::time::{sleep, timeout};

use super::authenticator::Authenticator;
use super::class::Class;
use super::host_keys::HOST_KEYS;
use super::kiosk::Launcher;
use super::limits::{LOGGING_IN, Limits, STOPPING};
use super::slots::Slots;
use super::state::ServerState;
use super::{connection, passphrase, protocol};
use crate::diagnostic::Diagnostic;

/// A server that has its address and has not yet let anyone in.
pub struct Server {
    pub address: SocketAddr,
    /// Of each host key, with its kind, as `ssh` shows them.
    pub fingerprints: Vec<String>,
    guest_passphrase: String,
    state: Arc<ServerState>,
    listener: TcpListener,
    runtime: Runtime,
}

impl Server {
    /// Takes the address. Each notebook is started with `kiosk_arguments`.
    /// Each login and logout is reported to `log`.
    pub fn bind(
        address: SocketAddr,
        class: Class,
        kiosk_arguments: Vec<OsString>,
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
        let (mut host_keys, mut fingerprints) = (Vec::new(), Vec::new());
        for kind in &HOST_KEYS {
            let key = class.host_key(kind)?;
            fingerprints.push(format!("{} ({})", key.fingerprint(HashAlg::Sha256), kind.name));
            host_keys.push(key);
        }
        let (guest_passphrase, guest) = passphrase::generate()?;
        let state = ServerState {
            authenticator: Authenticator::new(class.clone(), guest)?,
            class,
            launcher: Launcher { program: std::env::current_exe().map_err(cannot_serve)?, arguments: kiosk_arguments },
            limits,
            notebooks: Mutex::new(Slots::new(limits.notebooks)),
            ssh: Arc::new(protocol::config(host_keys, &limits)),
            log,
            stop: watch::Sender::new(false),
        };
        Ok(Self { address, fingerprints, guest_passphrase, state: Arc::new(state), listener, runtime })
    }

    /// The passphrase of the guest login, unless the class has a roster.
    pub fn guest_passphrase(&self) -> Result<Option<&str>, Diagnostic> {
        self.state.authenticator.refresh()?;
        Ok(self.state.authenticator.admits_guests().then_some(&self.guest_passphrase))
    }

    /// Serves until a signal says to stop, then gives every notebook a moment to save. The process must end next.
    pub fn run(self) -> Result<(), Diagnostic> {
        let Self { state, listener, runtime, .. } = self;
        let served = runtime.block_on(async {
            let mut connections = JoinSet::new();
            select! {
                () = accept(listener, &state, &mut connections) => {}
                () = follow_roster(&state) => {}
                signalled = stop_signal() => signalled.map_err(cannot_serve)?,
            }
            state.stop.send_replace(true);
            timeout(STOPPING, async { while connections.join_next().await.is_some() {} }).await.ok();
            // Dropping a connection would kill its notebook. Left alone, that finishes its save and ends by itself.
            connections.detach_all();
            Ok(())
        });
        std::mem::forget(runtime);
        served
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
    Ok((socket.listen(LOGGING_IN as u32)?, bound))
}

/// A notebook takes a socket, a pty and a process handle, and the usual allowance is 256 or 1,024 in all.
fn allow_descriptors(limits: &Limits) {
    let needed = (LOGGING_IN + 4 * limits.notebooks + 64) as u64;
    let Rlimit { current, maximum } = getrlimit(Resource::Nofile);
    if current.is_some_and(|current| current < needed) {
        setrlimit(Resource::Nofile, Rlimit { current: Some(needed.min(maximum.unwrap_or(needed))), maximum }).ok();
    }
}

async fn accept(listener: TcpListener, state: &Arc<ServerState>, connections: &mut JoinSet<()>) {
    let mut logins = Slots::new(LOGGING_IN);
    loop {
        match listener.accept().await {
            Ok((stream, peer)) => {
                let address = peer.ip().to_canonical();
                stream.set_nodelay(true).ok();
                connections.spawn(connection::serve(state.clone(), stream, address, logins.take_for_login(address)));
            }
            Err(error) => {
                state.log(format!("cannot take a connection: {error}"));
                sleep(Duration::from_millis(200)).await;
            }
        }
        while connections.try_join_next().is_some() {}
    }
}

async fn follow_roster(state: &ServerState) {
    let mut reported = None;
    loop {
        sleep(Duration::from_secs(1)).await;
        let fault = state.authenticator.refresh().err();
        if let Some(new) = fault.as_ref().filter(|_| fault != reported) {
            state.log(new.sentence());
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
