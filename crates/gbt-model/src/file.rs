//! The model file: a signature, a version, MessagePack with every field under its name, and a
//! checksum. `docs/model-format.md` has the layout.

use std::borrow::Cow;
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::{Error, Header, Model, Tree, load_file, save_file};

/// The version of the file format that this build writes. It reads this and every earlier one.
pub const FORMAT_VERSION: u32 = 1;

/// "GBT" among bytes that a transfer as text would change.
const MAGIC: &[u8; 8] = b"\x89GBT\r\n\x1a\n";

/// Several times the nesting of any model.
const MAX_DEPTH: usize = 32;

/// About what a node and a tree's keys take. Room for them spares copies as the file grows.
const NODE_BYTES: usize = 34;
const TREE_BYTES: usize = 128;

#[derive(Serialize, Deserialize)]
struct Contents<'a> {
    header: Cow<'a, Header>,
    trees: Cow<'a, [Tree]>,
}

impl Model {
    /// The model file's bytes. Equal models give equal bytes.
    pub fn to_bytes(&self) -> Vec<u8> {
        let contents =
            Contents { header: Cow::Borrowed(self.header()), trees: self.trees().into() };
        let nodes: usize = self.trees().iter().map(|tree| tree.nodes.len()).sum();
        let mut bytes = Vec::with_capacity(NODE_BYTES * nodes + TREE_BYTES * self.trees().len());
        bytes.extend(MAGIC);
        bytes.extend(FORMAT_VERSION.to_le_bytes());
        rmp_serde::encode::write_named(&mut bytes, &contents).expect("a Vec takes any write");
        bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
        bytes
    }

    /// The model in a model file's bytes.
    ///
    /// # Errors
    ///
    /// Fails if they are not a model, are damaged, or come from a later release.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        let damaged =
            || Error::Damaged("it was cut short or altered, as its checksum shows".into());
        let rest = bytes.strip_prefix(MAGIC).ok_or(Error::NotAModel)?;
        let (version, rest) = rest.split_first_chunk().ok_or_else(damaged)?;
        let (payload, checksum) = rest.split_last_chunk().ok_or_else(damaged)?;
        if crc32fast::hash(&bytes[..bytes.len() - checksum.len()]) != u32::from_le_bytes(*checksum)
        {
            return Err(damaged());
        }
        let found = u32::from_le_bytes(*version);
        if found > FORMAT_VERSION {
            return Err(Error::NewerFormat { found });
        }
        let mut reader = rmp_serde::Deserializer::from_read_ref(payload);
        reader.set_max_depth(MAX_DEPTH);
        let contents =
            Contents::deserialize(&mut reader).map_err(|e| Error::Damaged(e.to_string()))?;
        Self::new(contents.header.into_owned(), contents.trees.into_owned())
    }

    /// Writes the model file. If that fails, a file already at `path` is left as it was.
    ///
    /// # Errors
    ///
    /// Fails if the operating system refuses.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        Ok(save_file(path.as_ref(), &self.to_bytes())?)
    }

    /// Reads a model file.
    ///
    /// # Errors
    ///
    /// Fails if the file cannot be read, or as [`from_bytes`](Self::from_bytes) does.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Error> {
        Ok(load_file(path.as_ref(), |start| start.starts_with(&MAGIC[..]), Self::from_bytes)?)
    }
}
