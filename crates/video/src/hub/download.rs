//! Fetches one file, with the retries of Hugging Face's Python client.

use std::io::Read;
use std::time::{Duration, Instant};

use faultrank_core::Progress;
use url::Url;

use super::environment::Environment;
use super::weights::Weights;
use crate::Error;

const RETRIES: u32 = 5;
const REDIRECTS: usize = 10;
/// The statuses of a server that is busy or briefly down.
const TRANSIENT_STATUSES: [u16; 6] = [408, 429, 500, 502, 503, 504];
/// The hub's limits run over five minutes. A server that asks for much longer has refused.
const LONGEST_WAIT: Duration = Duration::from_secs(600);
const MEGABYTE: usize = 1 << 20;

pub(super) struct Download<'a> {
    pub(super) url: String,
    pub(super) weights: &'a Weights,
    pub(super) environment: &'a Environment,
    pub(super) progress: &'a dyn Progress,
}

/// Why one attempt ended without the whole answer.
enum Failure {
    /// Another may succeed, after the wait if the server named one.
    Transient {
        reason: String,
        wait: Option<Duration>,
    },
    Final(Error),
}

impl Download<'_> {
    pub(super) fn failure(&self, reason: impl ToString) -> Error {
        Error::Download { url: self.url.clone(), reason: reason.to_string() }
    }

    /// The file's bytes, checked.
    pub(super) fn run(&self) -> Result<Vec<u8>, Error> {
        let mut bytes = Vec::new();
        let mut retries = 0;
        while let Err(failure) = self.attempt(&mut bytes) {
            match failure {
                Failure::Transient { wait, .. }
                    if retries < RETRIES && wait <= Some(LONGEST_WAIT) =>
                {
                    let backoff = Duration::from_secs((1 << retries).min(8));
                    self.wait(wait.unwrap_or(backoff))?;
                    retries += 1;
                }
                Failure::Transient { reason, .. } => return Err(self.failure(reason)),
                Failure::Final(error) => return Err(error),
            }
        }
        self.weights.check(&bytes).map_err(|reason| self.failure(reason))?;
        Ok(bytes)
    }

    /// Asks for what `bytes` lack, and adds the answer to them.
    fn attempt(&self, bytes: &mut Vec<u8>) -> Result<(), Failure> {
        let response = self.follow_redirects(bytes.len())?;
        if response.status() != 206 {
            bytes.clear();
        }
        // One byte too many is enough to tell that it is another file.
        let room = (self.weights.size + 1).saturating_sub(bytes.len());
        let mut body = response.into_reader().take(room as u64);
        let total = self.weights.size.div_ceil(MEGABYTE);
        loop {
            let reported =
                self.progress.report("downloading weights (MB)", bytes.len() / MEGABYTE, total);
            reported.map_err(|cancelled| Failure::Final(cancelled.into()))?;
            match body.by_ref().take(MEGABYTE as u64).read_to_end(bytes) {
                Ok(0) => return Ok(()),
                Ok(_) => {}
                Err(error) => {
                    let reason = format!("it broke off after {} bytes: {error}", bytes.len());
                    return Err(Failure::Transient { reason, wait: Some(Duration::from_secs(1)) });
                }
            }
        }
    }

    /// Redirects are followed here, since each host may need another proxy, or none.
    fn follow_redirects(&self, first_byte: usize) -> Result<ureq::Response, Failure> {
        let invalid = |error: url::ParseError| Failure::Final(self.failure(error));
        let mut url = Url::parse(&self.url).map_err(invalid)?;
        for _ in 0..=REDIRECTS {
            let response = self.get(&url, first_byte)?;
            match (response.status(), response.header("location")) {
                (300..400, Some(location)) => url = url.join(location).map_err(invalid)?,
                _ => return Ok(response),
            }
        }
        Err(Failure::Final(self.failure("there are too many redirects")))
    }

    /// These models are public, so no token is sent.
    fn get(&self, url: &Url, first_byte: usize) -> Result<ureq::Response, Failure> {
        let mut agent = ureq::builder().redirects(0).timeout_read(self.environment.timeout());
        if let Some(proxy) = self.environment.proxy(url) {
            let unusable = |_| Failure::Final(self.failure("the proxy's address is not valid"));
            agent = agent.proxy(ureq::Proxy::new(proxy).map_err(unusable)?);
        }
        let mut request = agent.build().request_url("GET", url);
        if first_byte > 0 {
            request = request.set("range", &format!("bytes={first_byte}-"));
        }
        request.call().map_err(|error| match error {
            ureq::Error::Status(status, response) => {
                let reason = format!("status code {status}");
                if TRANSIENT_STATUSES.contains(&status) {
                    Failure::Transient { reason, wait: requested_wait(&response) }
                } else {
                    Failure::Final(self.failure(reason))
                }
            }
            ureq::Error::Transport(fault) if fault.kind() == ureq::ErrorKind::Io => {
                Failure::Transient { reason: fault.to_string(), wait: None }
            }
            ureq::Error::Transport(fault) => Failure::Final(self.failure(fault)),
        })
    }

    /// Sleeps in short steps, so that the wait is shown and can be cancelled.
    fn wait(&self, length: Duration) -> Result<(), Error> {
        let start = Instant::now();
        while start.elapsed() < length {
            let [done, total] = [start.elapsed(), length].map(|time| time.as_secs() as usize);
            self.progress.report("waiting to try again (s)", done, total)?;
            std::thread::sleep(Duration::from_millis(100));
        }
        Ok(())
    }
}

/// The hub says `RateLimit: "resolvers";r=0;t=55` when no request remains for 55 seconds.
fn requested_wait(response: &ureq::Response) -> Option<Duration> {
    let limit: Vec<&str> =
        response.header("ratelimit").unwrap_or_default().split(';').map(str::trim).collect();
    let reset =
        limit.iter().find_map(|part| part.strip_prefix("t=")).filter(|_| limit.contains(&"r=0"));
    let seconds = reset.or(response.header("retry-after"))?;
    seconds.trim().parse().ok().map(Duration::from_secs)
}
