//! Running the command in a temporary folder.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use entaildb::{Format, Reader};
use serde_json::Value;

pub const PROGRAM: &str = env!("CARGO_BIN_EXE_entaildb");
pub const EXAMPLE: &str = include_str!("../../examples/rules.tsv");
pub const BUY: &str = "buy(subj=Jane, obj=computer, from=Mike)";

pub struct Sandbox(tempfile::TempDir);

#[derive(Debug)]
pub struct Ran {
    /// `None` if a signal ended it.
    pub code: Option<i32>,
    pub out: String,
    pub err: String,
}

impl From<std::process::Output> for Ran {
    fn from(output: std::process::Output) -> Ran {
        let [out, err] =
            [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        assert!(!err.contains("panicked"), "{err}");
        Ran { code: output.status.code(), out, err }
    }
}

impl Ran {
    #[track_caller]
    pub fn ok(self) -> Ran {
        assert_eq!(self.code, Some(0), "{self:?}");
        self
    }

    #[track_caller]
    pub fn says(self, message: &str) -> Ran {
        assert!(self.err.contains(message), "expected `{message}` in {self:?}");
        self
    }

    /// Exit 1, with this in the message.
    #[track_caller]
    pub fn fails(self, message: &str) -> Ran {
        assert_eq!(self.code, Some(1), "{self:?}");
        self.says(message)
    }

    pub fn json(&self) -> Vec<Value> {
        self.out.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }
}

impl Sandbox {
    pub fn new() -> Sandbox {
        Sandbox(tempfile::tempdir().unwrap())
    }

    /// With the example's rules loaded into `db`, from `example.tsv`.
    pub fn with_example() -> Sandbox {
        let sandbox = Sandbox::new();
        sandbox.write("example.tsv", EXAMPLE).run("load db example.tsv").ok();
        sandbox
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) -> &Self {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), bytes).unwrap();
        self
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    fn prepare(&self, mut command: Command) -> Command {
        command
            .current_dir(self.0.path())
            .env("XDG_STATE_HOME", self.path("state"))
            .env_remove("NO_COLOR");
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    /// The arguments are split as a shell would.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = self.prepare(Command::new(PROGRAM));
        command.args(shlex::split(arguments).unwrap());
        command
    }

    pub fn run(&self, arguments: &str) -> Ran {
        self.command(arguments).output().unwrap().into()
    }

    /// Runs a script, in which `$entaildb` is the program.
    pub fn shell(&self, script: &str) -> Ran {
        self.prepare(Command::new("bash"))
            .args(["-c", script])
            .env("entaildb", PROGRAM)
            .output()
            .unwrap()
            .into()
    }

    pub fn pipe(&self, arguments: &str, input: impl AsRef<[u8]> + Send) -> Ran {
        let mut child = self.command(arguments).stdin(Stdio::piped()).spawn().unwrap();
        let mut stdin = child.stdin.take().unwrap();
        std::thread::scope(|scope| {
            // The command may stop reading early.
            scope.spawn(move || _ = stdin.write_all(input.as_ref()));
            child.wait_with_output().unwrap().into()
        })
    }

    /// The sorted lines of `order1`.
    pub fn rules(&self, store: &str) -> Vec<String> {
        sorted_lines(&dump(&Reader::open(self.path(store)).unwrap(), "order1"))
    }

    /// Every layer's dump, with the settings: all that a reader can tell of a store.
    pub fn state(&self, store: &str) -> entaildb::Result<String> {
        let reader = Reader::open(self.path(store))?;
        let mut state = format!(
            "{:?} {:?} {}\n",
            reader.settings(),
            reader.stats().join,
            reader.stats().blocked
        )
        .into_bytes();
        reader.stats().layers.iter().try_for_each(|layer| {
            let format = if layer.kind == entaildb::query::LayerKind::Documents {
                Format::Jsonl
            } else {
                Format::Tsv
            };
            reader.dump(&layer.name, format, &mut state)
        })?;
        Ok(String::from_utf8(state).unwrap())
    }

    /// Replaces one folder by a copy of another.
    pub fn copy(&self, from: impl AsRef<Path>, to: &str) {
        let from = self.0.path().join(from);
        _ = std::fs::remove_dir_all(self.path(to));
        for file in files_in(&from) {
            self.write(
                &format!("{to}/{}", file.display()),
                std::fs::read(from.join(&file)).unwrap(),
            );
        }
    }

    /// Nothing but what the store's manifest and database need.
    #[track_caller]
    pub fn assert_tidy(&self, store: &str) {
        let files = files_in(&self.path(store));
        let stray = files.iter().find(|it| {
            !["counts", "index", "entaildb.lock"].iter().any(|part| it.starts_with(part))
        });
        assert_eq!(stray, None);
        let segments =
            files.iter().filter(|it| it.starts_with("index") && !it.ends_with("manifest"));
        let bytes: u64 =
            segments.map(|it| self.path(store).join(it).metadata().unwrap().len()).sum();
        assert_eq!(bytes, Reader::open(self.path(store)).unwrap().stats().index_bytes);
    }
}

/// The files below a folder, relative to it and sorted.
pub fn files_in(folder: &Path) -> Vec<PathBuf> {
    let mut files = Vec::new();
    for entry in std::fs::read_dir(folder).into_iter().flatten().map(Result::unwrap) {
        let name = PathBuf::from(entry.file_name());
        match entry.path().is_dir() {
            true => files.extend(files_in(&entry.path()).iter().map(|inner| name.join(inner))),
            false => files.push(name),
        }
    }
    files.sort();
    files
}

pub fn dump(reader: &Reader, layer: &str) -> String {
    let mut out = Vec::new();
    reader.dump(layer, Format::Tsv, &mut out).unwrap();
    String::from_utf8(out).unwrap()
}

/// Without the header.
pub fn sorted_lines(dump: &str) -> Vec<String> {
    let mut lines: Vec<_> = dump.lines().skip(1).map(str::to_owned).collect();
    lines.sort();
    lines
}

pub fn gzip(bytes: impl AsRef<[u8]>) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes.as_ref()).unwrap();
    encoder.finish().unwrap()
}

/// With a byte-order mark, as Excel saves "Unicode text".
pub fn utf16(text: &str) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()
}

/// Waits for something that another process is about to do.
#[track_caller]
pub fn wait_until(mut has_happened: impl FnMut() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(60);
    while !has_happened() {
        assert!(Instant::now() < deadline, "it never happened");
        std::thread::sleep(Duration::from_millis(10));
    }
}

/// Distinct rules, numbered from `first`, over a few hundred heads.
pub fn many_rules(first: usize, count: usize) -> String {
    (first..first + count)
        .map(|n| {
            format!(
                "h{}(subj=?x, obj=w{})\tg{}(subj=?x)\t{}\n",
                n % 211,
                n / 211,
                n % 97,
                n % 5 + 1
            )
        })
        .collect()
}
