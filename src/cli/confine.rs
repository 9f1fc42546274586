//! The operating system's limits on a kiosk. The notebook caps a learner's work itself; these hold if it fails to.

use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

const LIMITS: [(Resource, u64); 3] = [(Resource::Data, 1 << 30), (Resource::Cpu, 15 * 60), (Resource::Core, 0)];

/// Lowers this process's limits for good, as far as the system lets it.
pub fn confine() {
    for (resource, most) in LIMITS {
        let most = Some(getrlimit(resource).current.map_or(most, |current| current.min(most)));
        setrlimit(resource, Rlimit { current: most, maximum: most }).ok();
    }
}
