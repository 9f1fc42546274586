//! `downhill roster`: who is in the class.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::results::Format;
use super::sheet::Sheet;
use super::{Console, Failure, Outcome};
use crate::diagnostic::{Diagnostic, Source};
use crate::notation::{list, plural};
use crate::serve::{self, Class, Credential, Enrolment, Entry, Learner, Roster};

#[derive(clap::Args)]
pub struct Folder {
    /// The folder with the class's roster, progress and host key [default: `class` in the state folder]
    #[arg(long, value_name = "FOLDER", global = true, value_hint = clap::ValueHint::DirPath)]
    class: Option<PathBuf>,
}

impl Folder {
    pub fn class(&self) -> Result<Class, Diagnostic> {
        match &self.class {
            Some(folder) => Class::at(folder),
            None => Class::at(&crate::progress::state_dir()?.join("class")),
        }
    }
}

#[derive(clap::Args)]
pub struct Arguments {
    #[command(subcommand)]
    action: Action,
    #[command(flatten)]
    folder: Folder,
    #[arg(long, value_enum, default_value_t = Format::Table, global = true)]
    format: Format,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Add learners, and print a passphrase for each
    Add(Who),
    /// Give learners a new passphrase, or a key, and keep their progress
    Reset(Who),
    /// Shut learners out. Adding the same name again brings back their progress
    Remove {
        /// Names or logins
        #[arg(required = true, value_name = "NAME")]
        names: Vec<String>,
    },
    /// Show each learner's name and login
    List,
}

#[derive(clap::Args)]
struct Who {
    /// Put quotes around a name with spaces
    #[arg(value_name = "NAME", required_unless_present = "from")]
    names: Vec<String>,
    /// A file with one name on each line, perhaps followed by a public key
    #[arg(long, value_name = "FILE", conflicts_with = "names")]
    from: Option<PathBuf>,
    /// The learner's public key, in place of a passphrase
    #[arg(long, value_name = "FILE.pub", conflicts_with = "from")]
    key: Option<PathBuf>,
}

impl Who {
    fn entries(&self, console: &mut Console) -> Result<Vec<Entry>, Failure> {
        if let Some(file) = &self.from {
            return Ok(read_list(file, console)?);
        }
        if let Some(file) = self.names.iter().find(|name| name.contains('.') && Path::new(name).is_file()) {
            return Err(Failure::usage(format!("`{file}` is a file, not a name"), "put `--from` before a list"));
        }
        if self.key.is_some() && self.names.len() > 1 {
            return Err(Failure::usage("a key belongs to one learner", "put quotes around a name with spaces"));
        }
        let key = self.key.as_deref().map(serve::read_key).transpose()?;
        let entry = |name: &String| {
            let entry = Entry::parse(name).map_err(|fault| fault.within(&Source::new("NAME", name)))?;
            Ok(Entry { key: key.clone().or(entry.key), ..entry })
        };
        self.names.iter().map(entry).collect()
    }
}

pub fn main(Arguments { action, folder, format }: Arguments, console: &mut Console) -> Outcome {
    let class = folder.class()?;
    match action {
        Action::Add(who) => {
            let entries = who.entries(console)?;
            let added = class.edit_roster(|roster| roster.add_all(&entries))?;
            if added.len() < entries.len() {
                let known = plural((entries.len() - added.len()) as u64, "learner");
                console
                    .remark(&format!("Already on the roster: {known}. `downhill roster reset` gives new passphrases."));
            }
            hand_out(added, format, console)
        }
        Action::Reset(who) => {
            let entries = who.entries(console)?;
            hand_out(
                class.edit_roster(|roster| entries.iter().map(|entry| roster.reset(entry)).collect())?,
                format,
                console,
            )
        }
        Action::Remove { names } => {
            let removed: Vec<_> = class.edit_roster(|roster| names.iter().map(|name| roster.remove(name)).collect())?;
            console.line(&format!("Removed {}.", list(removed, "and")))
        }
        Action::List => {
            let roster = class.roster()?.unwrap_or_default();
            if roster.learners().next().is_none() {
                console.remark("Nobody is on the roster. `downhill roster add NAME` adds a learner.");
            }
            Sheet::new(["name", "login", "logs in with"], roster.learners().map(listed)).print(format, console)
        }
    }
}

/// Adds those in a list who are new. It is read at each start of the server, so it brings back nobody who was removed.
pub fn add_newcomers(class: &Class, file: &Path, console: &mut Console) -> Outcome {
    let entries = read_list(file, console)?;
    let (added, removed, unlisted) = class.edit_roster(|roster| {
        let (removed, wanted): (Vec<_>, Vec<_>) =
            entries.into_iter().partition(|entry| roster.was_removed(&entry.name));
        Ok((roster.add_all(&wanted)?, removed.into_iter().map(|entry| entry.name).collect(), unlisted(roster, &wanted)))
    })?;
    for (names, remark) in [
        (removed, "In the list, but removed until you `downhill roster add` them"),
        (unlisted, "Not in the list, but on the roster until you `downhill roster remove` them"),
    ] {
        if !names.is_empty() {
            console.remark(&format!("{remark}: {}.", list(names, "and")));
        }
    }
    let any = !added.is_empty();
    hand_out(added, Format::Table, console)?;
    if any { console.line("") } else { Ok(()) }
}

fn unlisted(roster: &Roster, entries: &[Entry]) -> Vec<String> {
    let listed: HashSet<String> = entries.iter().map(|entry| entry.name.to_lowercase()).collect();
    roster
        .learners()
        .map(|learner| learner.name.clone())
        .filter(|name| !listed.contains(&name.to_lowercase()))
        .collect()
}

fn read_list(file: &Path, console: &mut Console) -> Result<Vec<Entry>, Diagnostic> {
    let (entries, warnings) = serve::read_names(file)?;
    console.report(&warnings);
    Ok(entries)
}

fn listed(learner: &Learner) -> [String; 3] {
    let proof = match &learner.credential {
        Some(Credential::Key(fingerprint)) => format!("key {fingerprint}"),
        _ => "passphrase".to_owned(),
    };
    [learner.name.clone(), learner.login.clone(), proof]
}

fn hand_out(enrolments: Vec<Enrolment>, format: Format, console: &mut Console) -> Outcome {
    if enrolments.is_empty() && format == Format::Table {
        return Ok(());
    }
    if enrolments.iter().any(|enrolment| enrolment.passphrase.is_some()) {
        console.remark("Hand these out now: a passphrase is shown only once.");
    }
    let row =
        |given: Enrolment| [given.name, given.login, given.passphrase.unwrap_or_else(|| "(their key)".to_owned())];
    Sheet::new(["name", "login", "passphrase"], enrolments.into_iter().map(row)).print(format, console)
}
