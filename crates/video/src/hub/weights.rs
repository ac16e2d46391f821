use ring::digest::{SHA256, digest};

/// One exact file in a repository of Hugging Face.
pub(crate) struct Weights {
    pub(crate) repository: &'static str,
    /// A commit.
    pub(crate) revision: &'static str,
    /// In bytes.
    pub(crate) size: usize,
    /// In hexadecimal.
    pub(crate) sha256: &'static str,
}

impl Weights {
    /// Checks that these bytes are the file, or says how they differ.
    pub(super) fn check(&self, bytes: &[u8]) -> Result<(), String> {
        let hash: String =
            digest(&SHA256, bytes).as_ref().iter().map(|byte| format!("{byte:02x}")).collect();
        if bytes.len() == self.size && hash == self.sha256 {
            Ok(())
        } else if bytes.trim_ascii_start().starts_with(b"<") {
            Err("the answer is a web page, such as a proxy's or a login's, and not the weights"
                .into())
        } else if bytes.len() > self.size {
            Err(format!("the answer has more than the expected {} bytes", self.size))
        } else if bytes.len() < self.size {
            Err(format!("the answer has {} of {} bytes", bytes.len(), self.size))
        } else {
            Err(format!("the answer's SHA-256 is {hash}, and not {}", self.sha256))
        }
    }
}
