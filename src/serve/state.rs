//! What all of a server's connections share.

use std::sync::Arc;
use std::sync::mpsc::SyncSender;

use tokio::sync::{Mutex, watch};

use super::authenticator::Authenticator;
use super::class::Class;
use super::kiosk::Launcher;
use super::limits::Limits;
use super::slots::Slots;

pub struct ServerState {
    pub class: Class,
    pub authenticator: Authenticator,
    pub launcher: Launcher,
    pub limits: Limits,
    pub notebooks: Mutex<Slots<String>>,
    pub ssh: Arc<russh::server::Config>,
    pub log: SyncSender<String>,
    pub stop: watch::Sender<bool>,
}

impl ServerState {
    /// Drops the line if the log is not being read, so that a paused terminal does not stop the class.
    pub fn log(&self, line: String) {
        self.log.try_send(line).ok();
    }

    pub async fn stopping(&self) {
        self.stop.subscribe().wait_for(|stop| *stop).await.ok();
    }
}
