//! Finding a model's folder: one of the user's, or a copy of a model on huggingface.co.

use std::env;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use entaildb_rule::error::Context;
use entaildb_rule::{Error, Result};
use tempfile::NamedTempFile;
use ureq::Agent;
use ureq::tls::{RootCerts, TlsConfig};

use crate::config::Config;
use crate::{CONFIG, TOKENIZER, WEIGHTS};

/// The model that is used unless another is named.
pub const USUAL_MODEL: &str = "cross-encoder/nli-deberta-v3-xsmall";
/// The thresholds were set on this commit of it.
const USUAL_REVISION: &str = "a150876415327c80daeff35ca6f68f5ed8cf5c24";
const HUB: &str = "https://huggingface.co";
/// How long a server may take to start answering, and to send one file.
const PATIENCE: Duration = Duration::from_secs(300);
const LONGEST_DOWNLOAD: Duration = Duration::from_secs(3 * 3600);

/// How far a download is. The first report comes before any of the weights do.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Download<'a> {
    /// Where the model will be kept.
    pub folder: &'a Path,
    /// Bytes so far.
    pub done: u64,
    /// Bytes in all.
    pub total: u64,
}

/// The folder of a model that is named by its path, or as `owner/name`. One of the hub's is
/// downloaded the first time, and after that nothing is asked of the network.
pub fn folder(model: &str, progress: impl FnMut(Download<'_>)) -> Result<PathBuf> {
    if Path::new(model).is_dir() {
        return Ok(model.into());
    }
    let is_name = |part: &str| {
        part.starts_with(|c: char| c.is_ascii_alphanumeric())
            && part.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
    };
    // What starts with a folder that is here is a mistyped path, and none of the hub's business.
    let is_for_hub = |&(owner, name): &(&str, &str)| {
        is_name(owner) && is_name(name) && !Path::new(owner).is_dir()
    };
    let Some((owner, name)) = model.split_once('/').filter(is_for_hub) else {
        let cause = "it is neither a model's folder nor a name on huggingface.co, such as";
        return Err(Error::bad_file(model, format!("{cause} {USUAL_MODEL}")));
    };
    let folder = cache()?.join("entaildb/models").join(owner).join(name);
    if ![CONFIG, TOKENIZER, WEIGHTS].iter().all(|file| folder.join(file).is_file()) {
        download(model, &folder, progress)?;
    }
    Ok(folder)
}

fn cache() -> Result<PathBuf> {
    let named = env::var_os("XDG_CACHE_HOME").map(PathBuf::from).filter(|path| path.is_absolute());
    let cause = "there is no home folder to keep the judge in; set XDG_CACHE_HOME, or name a model's folder";
    named
        .or_else(|| Some(env::home_dir()?.join(".cache")))
        .ok_or_else(|| Error::Invalid(cause.into()))
}

#[expect(
    deprecated,
    reason = "ring is not post-quantum, which public files can do without, and it builds fast"
)]
fn agent() -> Agent {
    let tls = TlsConfig::builder()
        .root_certs(RootCerts::PlatformVerifier)
        .unversioned_rustls_crypto_provider(Arc::new(rustls::crypto::ring::default_provider()));
    let config = Agent::config_builder()
        .tls_config(tls.build())
        .timeout_connect(Some(PATIENCE))
        .timeout_recv_response(Some(PATIENCE))
        .timeout_recv_body(Some(LONGEST_DOWNLOAD));
    config.build().into()
}

/// Tells of each write.
struct Watched<W, F>(W, F);

impl<W: Write, F: FnMut(u64)> Write for Watched<W, F> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        entaildb_rule::interrupt::check().map_err(io::Error::other)?;
        self.0.write(bytes).inspect(|&written| (self.1)(written as u64))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

fn download(model: &str, folder: &Path, mut progress: impl FnMut(Download<'_>)) -> Result<()> {
    let (agent, hub) = (agent(), env::var("HF_ENDPOINT").unwrap_or_else(|_| HUB.into()));
    let revision = if model == USUAL_MODEL { USUAL_REVISION } else { "main" };
    let url =
        |file: &str| format!("{}/{model}/resolve/{revision}/{file}", hub.trim_end_matches('/'));
    let request = |file: &str| {
        let response = agent.get(url(file)).call().map_err(ureq::Error::into_io);
        response.map(|response| response.into_body()).doing("download", Path::new(&url(file)))
    };
    // A file gets its name only once it is whole.
    let save = |file: &str, body: ureq::Body, on_write: &mut dyn FnMut(u64)| {
        std::fs::create_dir_all(folder).doing("create", folder)?;
        let mut part = NamedTempFile::new_in(folder).doing("write", folder)?;
        io::copy(&mut body.into_reader(), &mut Watched(&mut part, on_write))
            .doing("download", Path::new(&url(file)))?;
        let kept = part.as_file().sync_all().and_then(|()| Ok(part.persist(folder.join(file))?));
        kept.map(drop).doing("write", folder)
    };
    // A model of the wrong kind is refused before its weights are fetched.
    save(CONFIG, request(CONFIG)?, &mut |_| {})?;
    Config::read(&folder.join(CONFIG))?;
    let bodies = [TOKENIZER, WEIGHTS].map(|file| Ok((file, request(file)?)));
    let bodies = bodies.into_iter().collect::<Result<Vec<_>>>()?;
    let total = bodies.iter().filter_map(|(_, body)| body.content_length()).sum();
    let mut state = Download { folder, done: 0, total };
    progress(state);
    bodies.into_iter().try_for_each(|(file, body)| {
        save(file, body, &mut |written| {
            state.done += written;
            progress(state);
        })
    })
}
