//! The one place where a user's file becomes text.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use crate::Error;

/// Reads at most `limit_mib` MiB of UTF-8, or of UTF-16 with a byte-order mark.
pub fn read(path: &Path, limit_mib: u64) -> Result<String, Error> {
    let bytes = read_bytes(path, limit_mib)?;
    let (text, _, malformed) = encoding_rs::UTF_8.decode(&bytes);
    if malformed {
        let line = text
            .split(char::REPLACEMENT_CHARACTER)
            .next()
            .unwrap_or_default()
            .matches('\n')
            .count()
            + 1;
        return Err(Error::NotText { path: path.to_owned(), line });
    }
    Ok(text.into_owned())
}

/// Reads at most `limit_mib` MiB, from a pipe as from a file.
pub fn read_bytes(path: &Path, limit_mib: u64) -> Result<Vec<u8>, Error> {
    let limit = limit_mib << 20;
    let too_large = || Error::TooLarge { path: path.to_owned(), limit_mib };
    let file = File::open(path).map_err(Error::io("read", path))?;
    if file.metadata().is_ok_and(|metadata| metadata.len() > limit) {
        return Err(too_large());
    }
    let mut bytes = Vec::new();
    file.take(limit + 1).read_to_end(&mut bytes).map_err(Error::io("read", path))?;
    if bytes.len() as u64 > limit { Err(too_large()) } else { Ok(bytes) }
}
