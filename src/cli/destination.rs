//! Where results go: standard output, or a file that appears whole or not at all.

use std::fs::File;
use std::io::{self, BufWriter, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use crate::files::paths::{self, Class};
use anstream::{AutoStream, ColorChoice};
use anyhow::{Context, Result, bail, ensure};
use same_file::Handle;

/// The files and folders that this run reads, which its output must not replace.
static INPUTS: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

/// The endings that stand for a format in one command or another.
const ENDINGS: [&str; 8] = ["csv", "htm", "html", "json", "markdown", "md", "sarif", "xml"];

/// As many symbolic links as Linux follows.
const MOST_LINKS: usize = 40;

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
        let destination = |path: &Path| Destination::of(path).with_context(|| cannot_write(path));
        let (stream, staged): (Box<dyn Write>, _) = match file.map_or(Ok(Destination::Stdout), destination)? {
            Destination::Stdout => (Box::new(AutoStream::new(io::stdout().lock(), choice)), None),
            Destination::Stderr => (Box::new(AutoStream::new(io::stderr(), choice)), None),
            Destination::Stream(stream) => (Box::new(AutoStream::new(stream, choice)), None),
            Destination::File(path, staged) => {
                (Box::new(AutoStream::new(staged.try_clone()?, choice)), Some((path, staged)))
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
        spare_inputs(&path).with_context(|| cannot_write(&path))?;
        content.rewind()?;
        replace(&path, content)
    }
}

/// Keeps `-o` from replacing this file, or any file in this folder. It counts until [`Output::finish`].
pub fn protect(input: impl Into<PathBuf>) {
    INPUTS.lock().unwrap_or_else(PoisonError::into_inner).push(input.into());
}

fn spare_inputs(output: &Path) -> Result<()> {
    let inputs = INPUTS.lock().unwrap_or_else(PoisonError::into_inner);
    let is_input = inputs.iter().any(|input| input.canonicalize().is_ok_and(|input| output.starts_with(input)));
    ensure!(!(is_input && output.exists()), "this command reads that file itself; give -o another name");
    Ok(())
}

/// Gives a file new content at once, and keeps its permissions.
pub fn replace(path: &Path, mut content: impl Read) -> Result<()> {
    let mut attempt = || -> Result<()> {
        let mut builder = tempfile::Builder::new();
        let mut whole = builder.prefix(".git-audit-").make_in(folder_of(path), |name| File::create_new(name))?;
        if let Ok(old) = path.metadata() {
            whole.as_file().set_permissions(old.permissions())?;
        }
        io::copy(&mut content, whole.as_file_mut())?;
        whole.persist(path)?;
        Ok(())
    };
    attempt().with_context(|| cannot_write(path))
}

fn cannot_write(path: &Path) -> String {
    format!("cannot write {}", path.display())
}

/// The format that `--format` gives, or else the ending of the file. An ending that would mislead is refused.
pub fn format_for<F: clap::ValueEnum>(given: Option<F>, file: Option<&Path>) -> Result<Option<F>> {
    let (None, Some(file)) = (&given, file) else { return Ok(given) };
    let ending = file.extension().unwrap_or_default().to_ascii_lowercase();
    match format_of(file) {
        None if ENDINGS.iter().any(|known| ending == *known) => {
            bail!("this command has no format for {}; choose another ending, or give --format", file.display())
        }
        None if file.exists() && paths::class(&file.to_string_lossy()) == Class::Source => {
            bail!("{} is source code; choose another name, or give --format to replace it", file.display())
        }
        format => Ok(format),
    }
}

/// The format that the ending of a file's name stands for.
fn format_of<F: clap::ValueEnum>(file: &Path) -> Option<F> {
    let name = file.file_name()?.to_string_lossy().to_ascii_lowercase().replace(".sarif.json", ".sarif");
    F::from_str(name.rsplit_once('.')?.1, true).ok()
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// What the name after `-o` leads to.
enum Destination {
    Stdout,
    Stderr,
    /// A device, a pipe or a file that the caller holds open. It is added to.
    Stream(File),
    /// A regular file, where its links lead, and the nameless file in which its content is put together.
    File(PathBuf, File),
}

impl Destination {
    fn of(path: &Path) -> Result<Self> {
        let descriptor = descriptor(path);
        let is = |number, stream: fn() -> io::Result<Handle>| {
            let same = || Some(stream().ok()? == Handle::from_path(path).ok()?);
            descriptor.map_or_else(|| path.is_file() && same() == Some(true), |named| named == number)
        };
        if path == Path::new("-") {
            return Ok(Self::Stdout);
        }
        ensure!(!path.is_dir(), "it is a folder");
        let target = path.canonicalize().unwrap_or_else(|_| path.to_owned());
        if path.is_file() {
            spare_inputs(&target)?;
        }
        if is(1, Handle::stdout) {
            Ok(Self::Stdout)
        } else if is(2, Handle::stderr) {
            Ok(Self::Stderr)
        } else if descriptor.is_some() || (path.exists() && !path.is_file()) {
            Ok(Self::Stream(File::options().append(true).open(path)?))
        } else {
            ensure!(folder_of(&target).is_dir(), "there is no folder {}", folder_of(&target).display());
            let staged = tempfile::tempfile_in(folder_of(&target))?;
            Ok(Self::File(target, staged))
        }
    }
}

/// The number of the open file that a name such as `/dev/stdout` or `/dev/fd/3` stands for.
fn descriptor(path: &Path) -> Option<u32> {
    let open_files = Path::new("/dev/fd").canonicalize().ok()?;
    let next = |link: &PathBuf| Some(folder_of(link).join(link.read_link().ok()?));
    let mut chain = std::iter::successors(Some(path.to_owned()), next).take(MOST_LINKS);
    let name = chain.find(|name| folder_of(name).canonicalize().is_ok_and(|folder| folder == open_files))?;
    name.file_name()?.to_str()?.parse().ok()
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
