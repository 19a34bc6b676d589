//! Where results go: standard output, or a file that appears whole or not at all.

use std::fs::File;
use std::io::{self, BufWriter, Seek, Write};
use std::path::{Path, PathBuf};

use anstream::{AutoStream, ColorChoice};
use anyhow::{Context, Result, ensure};

/// A buffered destination. It drops colours unless they are wanted, and outlives a closed pipe.
pub struct Output {
    writer: BufWriter<Sink>,
    /// The file to put in place, and the nameless file that holds its content until then.
    staged: Option<(PathBuf, File)>,
}

struct Sink {
    stream: Box<dyn Write>,
    closed: bool,
}

impl Output {
    /// Output with no colour codes in it, to `file` or else to standard output.
    pub fn plain(file: Option<&Path>) -> Result<Self> {
        Self::open(file, false)
    }

    /// Output with colour codes, which reach only a terminal unless `--color` says otherwise.
    pub fn styled(file: Option<&Path>) -> Result<Self> {
        Self::open(file, true)
    }

    fn open(file: Option<&Path>, styled: bool) -> Result<Self> {
        let choice = if styled { ColorChoice::global() } else { ColorChoice::AlwaysAnsi };
        let (stream, staged): (Box<dyn Write>, _) = match file.filter(|file| *file != Path::new("-")) {
            None => (Box::new(AutoStream::new(io::stdout().lock(), choice)), None),
            Some(path) => {
                let (file, staged) = create(path).with_context(|| format!("cannot write {}", path.display()))?;
                (Box::new(AutoStream::new(file, choice)), staged)
            }
        };
        Ok(Self { writer: BufWriter::with_capacity(1 << 16, Sink { stream, closed: false }), staged })
    }

    /// Whether the reader has gone, as `head` does.
    pub fn is_closed(&self) -> bool {
        self.writer.get_ref().closed
    }

    /// Flushes, and puts the file in place.
    pub fn finish(mut self) -> Result<()> {
        self.writer.flush()?;
        let Some((path, mut content)) = self.staged else { return Ok(()) };
        let mut replace = || -> Result<()> {
            let mut builder = tempfile::Builder::new();
            let mut whole = builder.prefix(".git-audit-").make_in(folder_of(&path), |name| File::create_new(name))?;
            if let Ok(old) = path.metadata() {
                whole.as_file().set_permissions(old.permissions())?;
            }
            content.rewind()?;
            io::copy(&mut content, whole.as_file_mut())?;
            whole.persist(&path)?;
            Ok(())
        };
        replace().with_context(|| format!("cannot write {}", path.display()))
    }
}

/// The format that the ending of a file's name stands for.
pub fn format_of<F: clap::ValueEnum>(file: &Path) -> Option<F> {
    F::from_str(file.extension()?.to_str()?, true).ok()
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// A device or pipe is written directly. A regular file is staged, and replaced where its links lead.
fn create(path: &Path) -> Result<(File, Option<(PathBuf, File)>)> {
    ensure!(!path.is_dir(), "it is a folder");
    if path.exists() && !path.is_file() {
        return Ok((File::create(path)?, None));
    }
    let path = path.canonicalize().unwrap_or_else(|_| path.to_owned());
    ensure!(folder_of(&path).is_dir(), "there is no folder {}", folder_of(&path).display());
    let file = tempfile::tempfile_in(folder_of(&path))?;
    Ok((file.try_clone()?, Some((path, file))))
}

impl Sink {
    fn attempt(&mut self, act: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
        match if self.closed { Ok(()) } else { act(&mut self.stream) } {
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => self.closed = true,
            Err(error) => return Err(io::Error::new(error.kind(), format!("cannot write the output: {error}"))),
            Ok(()) => {}
        }
        Ok(())
    }
}

impl Write for Sink {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.attempt(|stream| stream.write_all(bytes)).map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.attempt(|stream| stream.flush())
    }
}

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.writer.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.writer.flush()
    }
}
