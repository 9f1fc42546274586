//! `downhill roster`: who is in the class.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::results::Format;
use super::sheet::{self, Sheet};
use super::{Console, Failure, Outcome};
use crate::diagnostic::{Diagnostic, Source};
use crate::notation::plural;
use crate::serve::{self, Added, Class, Credential, Enrolment, Entry, Learner};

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
    /// A gradebook exported as CSV, or a file with one name on each line, perhaps followed by a public key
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
        let mut seen = HashSet::new();
        self.names.iter().filter(|name| seen.insert(name.to_lowercase())).map(entry).collect()
    }
}

pub fn main(Arguments { action, folder, format }: Arguments, console: &mut Console) -> Outcome {
    let class = folder.class()?;
    match action {
        Action::Add(who) => {
            let entries = who.entries(console)?;
            let added = class.edit_roster(|roster| roster.add(&entries, true))?.enrolments;
            if added.len() < entries.len() {
                let known = plural((entries.len() - added.len()) as u64, "learner");
                console
                    .remark(&format!("Already on the roster: {known}. `downhill roster reset` gives new passphrases."));
            }
            hand_out(added, format, console)
        }
        Action::Reset(who) => {
            let entries = who.entries(console)?;
            hand_out(class.edit_roster(|roster| roster.reset(&entries))?, format, console)
        }
        Action::Remove { names } => {
            let removed: Vec<_> = class.edit_roster(|roster| names.iter().map(|name| roster.remove(name)).collect())?;
            console.line(&format!("Removed {}.", sheet::names(&removed)))
        }
        Action::List => {
            let roster = class.roster()?.unwrap_or_default();
            if roster.learners().next().is_none() {
                console.remark("Nobody is on the roster. `downhill roster add NAME` adds a learner.");
            }
            let learners: Vec<&Learner> = roster.learners().collect();
            let mut sheet = Sheet::new(["name", "login", "logs in with"], learners.iter().copied().map(listed));
            if format != Format::Table {
                sheet.add_gradebook_columns(learners.iter().map(|learner| &learner.columns));
            }
            sheet.print(format, console)
        }
    }
}

/// Adds those in a list who are new. It is read at each start of the server, so it brings back nobody who was removed.
pub fn add_newcomers(class: &Class, file: &Path, console: &mut Console) -> Outcome {
    let entries = read_list(file, console)?;
    let Added { enrolments, still_removed, unlisted } = class.edit_roster(|roster| roster.add(&entries, false))?;
    for (names, remark) in [
        (still_removed, "In the list, but removed until you `downhill roster add` them"),
        (unlisted, "Not in the list, but on the roster until you `downhill roster remove` them"),
    ] {
        if !names.is_empty() {
            console.remark(&format!("{remark}: {}.", sheet::names(&names)));
        }
    }
    let any = !enrolments.is_empty();
    hand_out(enrolments, Format::Table, console)?;
    if any { console.line("") } else { Ok(()) }
}

fn read_list(file: &Path, console: &mut Console) -> Result<Vec<Entry>, Diagnostic> {
    let (entries, warnings) = serve::read_list(file)?;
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
    let row = |Enrolment { learner, passphrase }: &Enrolment| {
        sheet::texts([&learner.name, &learner.login, &passphrase.as_deref().unwrap_or("(their key)")])
    };
    let mut sheet = Sheet::new(["name", "login", "passphrase"], enrolments.iter().map(row));
    if format != Format::Table {
        sheet.add_gradebook_columns(enrolments.iter().map(|enrolment| &enrolment.learner.columns));
    }
    sheet.print(format, console)
}
