//! `downhill serve`: starts the class's server and tells the teacher what to hand out.

use std::io::Write;
use std::net::{IpAddr, SocketAddr};
use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::time::Duration;

use clap::value_parser;

use super::roster::{self, Folder};
use super::{Console, Failure, Outcome};
use crate::diagnostic::Diagnostic;
use crate::files::canonical_folder;
use crate::lesson::{Course, FaultyFile, Snapshot};
use crate::serve::{Class, Limits, News, Server, follow, with_consequence};

const USUAL_PORT: u16 = 2222;
/// Lines that may wait for a terminal that is paused.
const LOG_BACKLOG: usize = 1024;

#[derive(clap::Args)]
pub struct Arguments {
    /// A .toml file or a folder of them [default: the built-in course]
    course: Option<PathBuf>,
    /// Add the new names in this gradebook or list, and print a passphrase for each
    #[arg(long, value_name = "FILE")]
    roster: Option<PathBuf>,
    /// Where to listen. 0.0.0.0 lets other machines connect
    #[arg(long, value_name = "ADDRESS[:PORT]", default_value = "127.0.0.1", value_parser = listen)]
    listen: (IpAddr, Option<u16>),
    /// The port, or 0 for any that is free [default: 2222]
    #[arg(long, short)]
    port: Option<u16>,
    #[command(flatten)]
    folder: Folder,
    /// The most notebooks open at once
    #[arg(long, value_name = "N", default_value_t = 500, value_parser = value_parser!(u16).range(1..=4000))]
    max_learners: u16,
    /// The time that a client has to log in
    #[arg(long, value_name = "N", default_value = "120", value_parser = |text: &str| time(text, 1.0))]
    login_seconds: Duration,
    /// Save and close a notebook after this long without a key
    #[arg(long, value_name = "N", default_value = "60", value_parser = |text: &str| time(text, 60.0))]
    idle_minutes: Duration,
}

fn listen(text: &str) -> Result<(IpAddr, Option<u16>), &'static str> {
    let text = text.replace("localhost", "127.0.0.1");
    let with_port = text.parse().map(|address: SocketAddr| (address.ip(), Some(address.port())));
    with_port
        .or_else(|_| Ok((text.parse()?, None)))
        .map_err(|_: std::net::AddrParseError| "write it like 0.0.0.0, 192.168.1.5:2222 or [::]:2222")
}

fn time(text: &str, unit_seconds: f64) -> Result<Duration, &'static str> {
    let number = text.parse::<f64>().ok().filter(|number| *number > 0.0 && *number <= 100_000.0);
    number.map(|number| Duration::from_secs_f64(number * unit_seconds)).ok_or("give a number above 0, up to 100000")
}

pub fn main(arguments: Arguments, console: &mut Console) -> Outcome {
    let (ip, port) = arguments.listen;
    if port.zip(arguments.port).is_some_and(|(one, other)| one != other) {
        return Err(Failure::usage("`--listen` and `--port` name different ports", "give the port once"));
    }
    let address = SocketAddr::new(ip, port.or(arguments.port).unwrap_or(USUAL_PORT));

    let class = arguments.folder.class()?;
    let own_course = own_course(arguments.course.as_deref())?;
    let served = own_course.map(|path| Served::start(path, &class, console)).transpose()?;
    let kiosk_arguments = match &served {
        Some(served) => vec!["--snapshot".into(), served.snapshot.folder().into()],
        None => arguments.course.iter().map(Into::into).collect(),
    };
    let notebooks = arguments.max_learners.into();
    let limits = Limits { notebooks, login: arguments.login_seconds, idle: arguments.idle_minutes };
    let (log, lines) = mpsc::sync_channel(LOG_BACKLOG);
    let server = Server::bind(address, class.clone(), kiosk_arguments, limits, log)?;
    class.remember_course(served.as_ref().map(|served| served.path.as_path()))?;
    if let Some(list) = &arguments.roster {
        roster::add_newcomers(&class, list, console)?;
    }
    announce(&server, console)?;
    console.line(&format!("The class is kept in {}. Ctrl-C stops the server.", class.folder().display()))?;
    console.output.flush()?;

    let mut log = Console::new(console.ascii);
    std::thread::spawn(move || lines.iter().for_each(|line: String| log.remark(&line)));
    if let Some(served) = served {
        let ascii = console.ascii;
        std::thread::spawn(move || served.follow(&mut Console::new(ascii)));
    }
    Ok(server.run()?)
}

/// The absolute path of the course that was named, unless that is built in.
pub fn own_course(named: Option<&Path>) -> Result<Option<PathBuf>, Diagnostic> {
    let Some(named) = named else { return Ok(None) };
    match (Course::find(Some(named)), named.canonicalize()) {
        (Ok(course), _) if course.is_built_in() => Ok(None),
        // A lesson that is a link to a file elsewhere still has its tables beside the link.
        (_, Ok(_)) if named.is_file() => {
            let folder = canonical_folder(named.parent().unwrap_or(named));
            Ok(Some(folder.join(named.file_name().unwrap_or_default())))
        }
        (_, Ok(path)) => Ok(Some(path)),
        (Err(fault), _) => Err(fault),
        (Ok(course), Err(_)) => course.file(0).text().map(|_| None),
    }
}

/// A teacher's own course, which may be edited while it is served.
struct Served {
    path: PathBuf,
    snapshot: Snapshot,
    faulty: Vec<FaultyFile>,
}

impl Served {
    /// A fault stops the server from starting, unless the class has an earlier version to go on with.
    fn start(path: PathBuf, class: &Class, console: &mut Console) -> Result<Self, Failure> {
        let snapshot = class.writable_snapshot(&path)?;
        let review = snapshot.update(&path)?;
        if review.faulty.iter().any(|file| !file.has_good_version) {
            return Err(Failure::Faults(review.faulty.into_iter().flat_map(|file| file.faults).collect()));
        }
        review.faulty.iter().for_each(|file| console.report(&with_consequence(file, &review)));
        Ok(Self { path, snapshot, faulty: review.faulty })
    }

    fn follow(self, log: &mut Console) {
        follow(self.path, self.snapshot, self.faulty, |news| match news {
            News::Edited(title) => log.remark(&format!("the class now has your edit of \"{title}\"")),
            News::Faults(faults) => log.report(&faults),
        });
    }
}

fn announce(server: &Server, console: &mut Console) -> Outcome {
    let (ip, port) = (server.address.ip(), server.address.port());
    let host = match ip.is_unspecified() {
        true => rustix::system::uname().nodename().to_string_lossy().into_owned(),
        false => ip.to_string(),
    };
    let guest = server.guest_passphrase()?;
    let login = if guest.is_some() { "NAME" } else { "LOGIN" };
    console.line(&format!("Learners type:  ssh -p {port} {login}@{host}"))?;
    if let Some(passphrase) = guest {
        console.line(&format!("Passphrase:     {passphrase}"))?;
    }
    for (fingerprint, label) in server.fingerprints.iter().zip(["Host key:", "or:"]) {
        console.line(&format!("{label:16}{fingerprint}"))?;
    }
    console.line("")?;
    if guest.is_some() {
        console.line("Guests share the passphrase, and each picks a NAME, which keeps their notebook.")?;
        console.line("`--roster FILE` gives each learner a passphrase of their own.")?;
    }
    if ip.is_loopback() {
        console.line("Only this machine can connect. `--listen 0.0.0.0` lets others in.")?;
    } else if ip.is_unspecified() {
        console.line(&format!("If learners cannot find `{host}`, give them this machine's address."))?;
    }
    Ok(())
}
