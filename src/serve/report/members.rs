//! Whom a report is about, and where each of them keeps their progress.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use crate::diagnostic::Diagnostic;
use crate::serve::class::Class;
use crate::serve::roster::{Learner, position};

/// Where a home folder has downhill's state, on Linux and on macOS.
const STATE_IN_HOME: [&str; 2] = [".local/state/downhill", "Library/Application Support/downhill"];

#[derive(Clone, Debug)]
pub struct Member {
    pub learner: Learner,
    /// Their name, with their login if someone else has the same name.
    pub label: String,
    pub state_folder: PathBuf,
    /// Their login names no account, so their work cannot be found.
    pub is_homeless: bool,
}

/// The learners of the class's own server or, with `homes`, those who have accounts with home folders in there.
pub fn members(class: &Class, homes: Option<&Path>) -> Result<Vec<Member>, Diagnostic> {
    let placed = match homes {
        Some(homes) => with_accounts(class, homes)?,
        None => class.learners()?.into_iter().map(|learner| (class.progress_folder(&learner.id), learner)).collect(),
    };
    let mut namesakes: HashMap<String, usize> = HashMap::new();
    for (_, learner) in &placed {
        *namesakes.entry(learner.name.clone()).or_default() += 1;
    }
    let member = |(state_folder, learner): (PathBuf, Learner)| {
        let Learner { name, login, .. } = &learner;
        let label = if namesakes[name] > 1 { format!("{name} ({login})") } else { name.clone() };
        let is_homeless = homes.is_some_and(|homes| !homes.join(login).is_dir());
        Member { learner, label, state_folder, is_homeless }
    };
    Ok(placed.into_iter().map(member).collect())
}

/// The member with this login or name.
pub fn find_member(members: &[Member], who: &str) -> Result<Member, Diagnostic> {
    let learners: Vec<Learner> = members.iter().map(|member| member.learner.clone()).collect();
    Ok(members[position(&learners, who)?].clone())
}

/// Those on the roster, whose logins name their accounts, or with no roster everyone who has used downhill.
fn with_accounts(class: &Class, homes: &Path) -> Result<Vec<(PathBuf, Learner)>, Diagnostic> {
    let entries = fs::read_dir(homes).map_err(|error| {
        Diagnostic::error(format!("cannot read `{}`: {error}", homes.display()))
            .help("name the folder that holds the learners' home folders, such as /home")
    })?;
    // A folder that cannot be looked into is kept, so that the report says so.
    let may_exist = |folder: &PathBuf| match fs::metadata(folder) {
        Ok(_) => true,
        Err(error) => error.kind() == std::io::ErrorKind::PermissionDenied,
    };
    let state_folder =
        |login: &str| STATE_IN_HOME.map(|inner| homes.join(login).join(inner)).into_iter().find(may_exist);
    if let Some(roster) = class.roster()? {
        let place = |learner: &Learner| {
            let unused = || homes.join(&learner.login).join(STATE_IN_HOME[0]);
            (state_folder(&learner.login).unwrap_or_else(unused), learner.clone())
        };
        return Ok(roster.learners().map(place).collect());
    }
    let mut logins: Vec<String> = entries.filter_map(|entry| entry.ok()?.file_name().into_string().ok()).collect();
    logins.sort();
    let place =
        |login: String| Some((state_folder(&login)?, Learner { name: login.clone(), login, ..Learner::default() }));
    Ok(logins.into_iter().filter_map(place).collect())
}
