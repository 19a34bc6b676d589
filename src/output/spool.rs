//! Output that is made before its turn comes.

use std::io::{self, BufRead, BufReader, BufWriter, Seek, Write};

use tempfile::SpooledTempFile;

/// The bytes that stay in memory. Only more than this needs a temporary folder.
const IN_MEMORY: usize = 8 << 20;

/// Buffers what is written to it, in a nameless temporary file once it grows large.
pub struct Spool(BufWriter<SpooledTempFile>);

impl Default for Spool {
    fn default() -> Self {
        Self(BufWriter::with_capacity(1 << 16, tempfile::spooled_tempfile(IN_MEMORY)))
    }
}

impl Spool {
    /// All that was written.
    pub fn read(&mut self) -> io::Result<impl BufRead> {
        self.0.rewind().map_err(explained)?;
        Ok(BufReader::with_capacity(1 << 16, self.0.get_mut()))
    }
}

impl Write for Spool {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.write(bytes).map_err(explained)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush().map_err(explained)
    }
}

fn explained(cause: io::Error) -> io::Error {
    let folder = std::env::temp_dir();
    io::Error::new(cause.kind(), format!("cannot write a temporary file in {}: {cause}", folder.display()))
}
