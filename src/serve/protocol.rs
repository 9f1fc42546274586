//! The server's side of SSH: logging in, then one channel with a terminal and a shell. All else is refused.
//!
//! russh itself refuses what has no handler here: other ways to log in, every kind of forwarding, and the agent.

use std::net::IpAddr;
use std::sync::Arc;
use std::time::Duration;

use russh::keys::{PrivateKey, PublicKey};
use russh::server::{Auth, ChannelOpenHandle, Config, Handler, Msg, PublicKeyOffer, Session, VerifiedPublicKey};
use russh::{Channel, ChannelId, Error, MethodKind, MethodSet, Pty, SshId, kex};
use tokio::sync::oneshot;
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep_until};

use super::authenticator::User;
use super::limits::{ATTEMPTS, Limits, PENALTY_SECONDS};
use super::state::ServerState;

pub fn config(host_keys: Vec<PrivateKey>, limits: &Limits) -> Config {
    // russh sends keepalives even to a client that is still asking for the passphrase, which takes them for errors.
    let keepalive = limits.login.max(Duration::from_secs(30));
    let mut config = Config::default();
    config.server_id = SshId::Standard("SSH-2.0-downhill".into());
    config.keys = host_keys;
    // russh leaves these out unless they are named, and JSch has no other exchange in common with it.
    config.preferred.kex.to_mut().extend([kex::ECDH_SHA2_NISTP256, kex::ECDH_SHA2_NISTP384, kex::ECDH_SHA2_NISTP521]);
    config.methods = methods();
    // Only a wrong passphrase is slowed, not each key that a client tries first.
    config.auth_rejection_time = Duration::ZERO;
    config.max_auth_attempts = ATTEMPTS;
    config.max_channels = 1;
    config.window_size = 64 * 1024;
    config.channel_buffer_size = 16;
    config.keepalive_interval = Some(keepalive);
    config.keepalive_max = 1;
    // This ends a link that is too clogged to carry a keepalive.
    config.inactivity_timeout = Some(2 * keepalive);
    config
}

fn methods() -> MethodSet {
    MethodSet::from(&[MethodKind::PublicKey, MethodKind::Password][..])
}

/// A rejection leaves both methods open, whoever asks.
fn reply(accepted: bool) -> Auth {
    if accepted { Auth::Accept } else { Auth::Reject { proceed_with_methods: Some(methods()), partial_success: false } }
}

/// A client that has logged in and opened its channel.
pub type OpenedChannel = (User, Channel<Msg>);

/// Answers one client's requests. Those that it grants are carried out by whoever reads the channel.
pub struct Protocol {
    state: Arc<ServerState>,
    address: IpAddr,
    failures: usize,
    user: Option<User>,
    opened: Option<oneshot::Sender<OpenedChannel>>,
}

impl Protocol {
    pub fn new(state: Arc<ServerState>, address: IpAddr, opened: oneshot::Sender<OpenedChannel>) -> Self {
        Self { state, address, failures: 0, user: None, opened: Some(opened) }
    }

    fn key_holder(&self, name: &str, key: &PublicKey) -> Option<User> {
        self.state.authenticator.claim(name).filter(|claim| claim.has_key(key))
    }
}

impl Handler for Protocol {
    type Error = Error;

    /// A wrong passphrase slows its own connection and no other, so nobody can lock out a classmate or an address.
    async fn auth_password(&mut self, name: &str, typed: &str) -> Result<Auth, Error> {
        let penalty = PENALTY_SECONDS.get(self.failures).ok_or(Error::Disconnect)?;
        let answer_at = Instant::now() + Duration::from_secs(*penalty);
        let claim = self.state.authenticator.claim(name);
        let (state, claimed, typed) = (self.state.clone(), claim.clone(), typed.to_owned());
        // A set cancels the check if the connection ends while it is queued.
        let mut check = JoinSet::new();
        check.spawn_blocking(move || state.authenticator.check_passphrase(claimed.as_ref(), &typed));
        if let Some(Ok(true)) = check.join_next().await {
            self.user = claim;
            return Ok(reply(true));
        }
        // A name that is not on the roster may be a passphrase, typed in the wrong place.
        let who = if let Some(User::Learner(learner)) = &claim { &learner.login } else { "an unknown name" };
        self.state.log(format!("login refused for {who} from {}", self.address));
        self.failures += 1;
        sleep_until(answer_at).await;
        Ok(reply(false))
    }

    /// An offer proves nothing, so it logs nobody in.
    async fn auth_publickey_offered(&mut self, name: &str, offer: PublicKeyOffer<'_>) -> Result<Auth, Error> {
        Ok(reply(self.key_holder(name, offer.public_key).is_some()))
    }

    async fn auth_publickey(&mut self, name: &str, key: VerifiedPublicKey<'_>) -> Result<Auth, Error> {
        self.user = self.key_holder(name, key.public_key);
        Ok(reply(self.user.is_some()))
    }

    async fn channel_open_session(
        &mut self,
        channel: Channel<Msg>,
        reply: ChannelOpenHandle,
        _: &mut Session,
    ) -> Result<(), Error> {
        if let Some((user, opened)) = self.user.take().zip(self.opened.take()) {
            reply.accept().await;
            opened.send((user, channel)).map_err(|_| Error::Disconnect)?;
        }
        Ok(())
    }

    async fn pty_request(
        &mut self,
        channel: ChannelId,
        _: &str,
        _: u32,
        _: u32,
        _: u32,
        _: u32,
        _: &[(Pty, u32)],
        session: &mut Session,
    ) -> Result<(), Error> {
        session.channel_success(channel)
    }

    async fn env_request(&mut self, channel: ChannelId, _: &str, _: &str, session: &mut Session) -> Result<(), Error> {
        session.channel_success(channel)
    }

    async fn shell_request(&mut self, channel: ChannelId, session: &mut Session) -> Result<(), Error> {
        session.channel_success(channel)
    }

    async fn exec_request(&mut self, channel: ChannelId, _: &[u8], session: &mut Session) -> Result<(), Error> {
        session.channel_failure(channel)
    }

    async fn subsystem_request(&mut self, channel: ChannelId, _: &str, session: &mut Session) -> Result<(), Error> {
        session.channel_failure(channel)
    }

    async fn x11_request(
        &mut self,
        channel: ChannelId,
        _: bool,
        _: &str,
        _: &str,
        _: u32,
        session: &mut Session,
    ) -> Result<(), Error> {
        session.channel_failure(channel)
    }
}
