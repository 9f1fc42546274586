//! The server, its learners, and what they measure.

use std::collections::VecDeque;
use std::error::Error;
use std::fs;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::Arc;
use std::time::Duration;

use russh::keys::PublicKeyOrCertificate;
use russh::{Channel, ChannelMsg, client};
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep_until, timeout};

type Outcome<T> = Result<T, Box<dyn Error + Send + Sync>>;

const DOWNHILL: &str = env!("CARGO_BIN_EXE_downhill");
const BETWEEN_KEYS: Duration = Duration::from_millis(500);
/// A key with no answer this long after the last one is lost.
const PATIENCE: Duration = Duration::from_secs(5);
const GOAL_TIME: Duration = Duration::from_millis(10);
const GOAL_MEGABYTES: f64 = 5.0;
/// Two wrong answers, a step, a change of rate, Esc for any open field, and then on to the next cell or further down this one.
const IN_EACH_CELL: &str = "1\r2\r +\x1b[27u\x1b[6~";
const LESSON: &str = r#"title = "A line through 100 points"
[data.points]
rows = 100
generate = { x = "uniform(0, 2)", y = "3*x + 4 + normal(0, 0.5)" }
[[cell]]
text = "Fit the line."
descent = { data = "points", model = "w*x + b", target = "y", start = { w = 0, b = 0 }, rate = 0.05, steps = 10000 }
"#;

#[tokio::main(flavor = "current_thread")]
pub async fn main() -> Outcome<()> {
    let mut numbers = std::env::args().skip(1).filter_map(|argument| argument.parse::<u32>().ok());
    let (size, seconds) = (numbers.next().unwrap_or(200), numbers.next().unwrap_or(60));
    let folder = tempfile::tempdir()?;
    let logins = enrol(folder.path(), size)?;
    let server = Server::start(folder.path())?;
    let term = give_all_a_terms_progress(folder.path(), server.port, logins[0].clone());
    let saved = timeout(Duration::from_secs(120), term).await??;
    println!("each learner starts with {} kB of progress, from a whole course", saved / 1000);
    let watch = Watch::start(folder.path())?;

    let began = Instant::now();
    let joins: JoinSet<_> = logins.into_iter().map(|login| Learner::join(server.port, login)).collect();
    let learners = timeout(Duration::from_secs(120), joins.join_all()).await?;
    let learners = learners.into_iter().collect::<Outcome<Vec<_>>>()?;
    println!("{size} learners logged in at once, and all had their first screen in {:.2?}", began.elapsed());

    let (start, keys) = (Instant::now(), 2 * seconds);
    let study = |(learner, index): (Learner, u32)| learner.study(start + BETWEEN_KEYS * index / size, keys);
    let studies: JoinSet<_> = learners.into_iter().zip(0..).map(study).collect();
    let learners = studies.join_all().await.into_iter().collect::<Outcome<Vec<_>>>()?;

    let mut answers: Vec<Duration> = learners.iter().flat_map(|learner| learner.answers.iter().copied()).collect();
    answers.sort();
    let pressed = (size * keys) as usize;
    println!("keys: {pressed} pressed in {seconds} s, {} lost (goal 0)", pressed - answers.len());
    let within = |percent: usize| answers.get((pressed * percent).div_ceil(100).saturating_sub(1));
    let [half, most, all] =
        [50, 99, 100].map(|share| within(share).map_or("never".into(), |time| format!("{time:.1?}")));
    println!("answered: half within {half}, 99% within {most} (goal {GOAL_TIME:?}), all within {all}");
    let [own, notebooks] = server.private_bytes()?.map(|bytes| bytes / f64::from(size) / 1e6);
    let memory = own + notebooks;
    println!("private memory per learner: {memory:.2} MB (goal {GOAL_MEGABYTES}), {own:.2} of it in the server");
    let has_seen_all = fs::read_to_string(&watch.output)?.contains(&format!("{size} of {size} connected"));
    println!(
        "`report --watch` took {:.1}% of a core",
        100.0 * watch.seconds_of_work()? / began.elapsed().as_secs_f64()
    );

    let goals = [
        ("no key is lost", answers.len() == pressed),
        ("99% of keys are answered in time", within(99).is_some_and(|time| *time <= GOAL_TIME)),
        ("memory", memory <= GOAL_MEGABYTES),
        ("the watch sees everyone", has_seen_all),
    ];
    let missed: Vec<&str> = goals.into_iter().filter(|(_, is_met)| !is_met).map(|(goal, _)| goal).collect();
    if missed.is_empty() { Ok(()) } else { Err(format!("goals missed: {}", missed.join("; ")).into()) }
}

/// Has one learner go through the whole course, and copies their progress to the rest. Returns its size in bytes.
async fn give_all_a_terms_progress(state: &Path, port: u16, login: (String, String)) -> Outcome<u64> {
    let mut learner = Learner::join(port, login).await?;
    let mut keys = "\x1b[6~";
    while !learner.terminal.screen().contents().contains("end of the course") {
        learner.channel.data_bytes(keys).await?;
        learner.settle().await?;
        keys = IN_EACH_CELL;
    }
    learner.channel.data_bytes("m1\r\x03").await?;
    while learner.channel.wait().await.is_some() {}

    let roster: serde_json::Value = serde_json::from_slice(&fs::read(state.join("class/roster.json"))?)?;
    let ids = roster["learners"].as_array().into_iter().flatten().filter_map(|learner| learner["id"].as_str());
    let folders: Vec<PathBuf> = ids.map(|id| state.join("class/learners").join(id)).collect();
    let progress = folders[0].join("progress-2.toml");
    for folder in &folders[1..] {
        fs::create_dir(folder)?;
        fs::copy(&progress, folder.join("progress-2.toml"))?;
    }
    Ok(progress.metadata()?.len())
}

/// `downhill report --watch`, printing to a file.
struct Watch {
    process: Child,
    output: PathBuf,
}

impl Watch {
    fn start(state: &Path) -> Outcome<Self> {
        let output = state.join("watched");
        let process = downhill(state).args(["report", "--watch"]).stdout(fs::File::create(&output)?).spawn()?;
        Ok(Self { process, output })
    }

    fn seconds_of_work(&self) -> Outcome<f64> {
        let figures = fs::read_to_string(format!("/proc/{}/schedstat", self.process.id()))?;
        Ok(figures.split(' ').next().unwrap_or_default().parse::<f64>()? / 1e9)
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        self.process.kill().ok();
        self.process.wait().ok();
    }
}

fn downhill(state: &Path) -> Command {
    let mut command = Command::new(DOWNHILL);
    command.env("DOWNHILL_STATE_DIR", state).stderr(Stdio::null());
    command
}

/// Logins and their passphrases.
fn enrol(state: &Path, size: u32) -> Outcome<Vec<(String, String)>> {
    let names = (0..size).map(|number| format!("learner{number}"));
    let handout = downhill(state).args(["roster", "add", "--format", "csv"]).args(names).output()?.stdout;
    let rows = csv::Reader::from_reader(handout.as_slice()).into_records();
    rows.map(|row| Ok(row.map(|row| (row[1].to_owned(), row[2].to_owned()))?)).collect()
}

struct Server {
    process: Child,
    port: u16,
}

impl Server {
    /// Serves the built-in lessons, so that each notebook holds a whole course, behind the one that is stepped.
    fn start(state: &Path) -> Outcome<Self> {
        let course = state.join("course");
        Command::new("cp").args(["-R", concat!(env!("CARGO_MANIFEST_DIR"), "/lessons")]).arg(&course).status()?;
        fs::write(course.join("00-bench.toml"), LESSON)?;
        let process = downhill(state).args(["serve", "--port", "0"]).arg(course).stdout(Stdio::piped()).spawn()?;
        let mut server = Self { process, port: 0 };
        let mut lines =
            BufReader::new(server.process.stdout.as_mut().ok_or("no output")?).lines().map_while(Result::ok);
        let port = lines.find_map(|line| line.split_once("ssh -p ")?.1.split(' ').next()?.parse().ok());
        server.port = port.ok_or("the server did not start")?;
        Ok(server)
    }

    /// The memory that no other process shares: the server's own, and that of all its notebooks.
    fn private_bytes(&self) -> Outcome<[f64; 2]> {
        let private = |process: &str| -> Outcome<f64> {
            let sizes = fs::read_to_string(format!("/proc/{process}/smaps_rollup"))?;
            let lines = sizes.lines().filter(|line| line.starts_with("Private_"));
            Ok(1024.0 * lines.filter_map(|line| line.split_whitespace().nth(1)?.parse::<f64>().ok()).sum::<f64>())
        };
        let server = self.process.id().to_string();
        let notebooks = String::from_utf8(Command::new("pgrep").args(["-P", &server]).output()?.stdout)?;
        Ok([private(&server)?, notebooks.lines().map(private).sum::<Outcome<f64>>()?])
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        rustix::process::kill_process(rustix::process::Pid::from_child(&self.process), rustix::process::Signal::TERM)
            .ok();
        self.process.wait().ok();
    }
}

/// Trusts any host key: the server is the one just started.
struct Client;

impl client::Handler for Client {
    type Error = russh::Error;

    async fn check_server_key(&mut self, _: &PublicKeyOrCertificate) -> Result<bool, russh::Error> {
        Ok(true)
    }
}

/// Counts the times that the notebook has asked where the cursor is.
struct Questions(usize);

impl vt100::Callbacks for Questions {
    fn unhandled_csi(&mut self, _: &mut vt100::Screen, _: Option<u8>, _: Option<u8>, _: &[&[u16]], code: char) {
        self.0 += usize::from(code == 'n');
    }
}

struct Learner {
    _link: client::Handle<Client>,
    channel: Channel<client::Msg>,
    terminal: vt100::Parser<Questions>,
    /// For each key in turn, the time from when it was due until the screen showed its step.
    answers: Vec<Duration>,
}

impl Learner {
    async fn join(port: u16, (login, passphrase): (String, String)) -> Outcome<Self> {
        let mut config = client::Config::default();
        config.nodelay = true;
        let mut link = client::connect(Arc::new(config), ("127.0.0.1", port), Client).await?;
        link.authenticate_password(login, passphrase).await?;
        let channel = link.channel_open_session().await?;
        channel.request_pty(false, "xterm-256color", 80, 24, 0, 0, &[]).await?;
        channel.set_env(false, "LANG", "C.UTF-8").await?;
        channel.request_shell(false).await?;
        let terminal = vt100::Parser::new_with_callbacks(24.try_into()?, 80.try_into()?, 0, Questions(0));
        let mut learner = Self { _link: link, channel, terminal, answers: Vec::new() };
        while learner.step().is_none() {
            let message = learner.channel.wait().await;
            learner.receive(message).await?;
        }
        Ok(learner)
    }

    /// Presses keys on time whether or not earlier ones have been answered, so that a stall is not hidden.
    async fn study(mut self, first: Instant, keys: u32) -> Outcome<Self> {
        let (mut pressed, mut unanswered) = (0, VecDeque::new());
        while pressed < keys || !unanswered.is_empty() {
            let due = first + BETWEEN_KEYS * pressed + if pressed == keys { PATIENCE } else { Duration::ZERO };
            tokio::select! {
                () = sleep_until(due) => {
                    if pressed == keys {
                        break;
                    }
                    self.channel.data_bytes(" ").await?;
                    unanswered.push_back(due);
                    pressed += 1;
                }
                message = self.channel.wait() => {
                    self.receive(message).await?;
                    let answered = self.step().unwrap_or(0).saturating_sub(self.answers.len()).min(unanswered.len());
                    self.answers.extend(unanswered.drain(..answered).map(|due| due.elapsed()));
                }
            }
        }
        Ok(self)
    }

    /// Takes in output until there is a pause in it.
    async fn settle(&mut self) -> Outcome<()> {
        while let Ok(message) = timeout(Duration::from_millis(15), self.channel.wait()).await {
            self.receive(message).await?;
        }
        Ok(())
    }

    async fn receive(&mut self, message: Option<ChannelMsg>) -> Outcome<()> {
        if let ChannelMsg::Data { data } = message.ok_or("a notebook closed")? {
            self.terminal.process(&data);
        }
        for _ in 0..std::mem::take(&mut self.terminal.callbacks_mut().0) {
            self.channel.data_bytes("\x1b[1;1R").await?;
        }
        Ok(())
    }

    fn step(&self) -> Option<usize> {
        let number =
            |row: String| row.trim_start_matches([' ', '┃']).strip_prefix("step ")?.split(' ').next()?.parse().ok();
        self.terminal.screen().rows(0, 20).find_map(number)
    }
}
