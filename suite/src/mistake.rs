//! A mistake in a suite, shown at its place with a way out.

use std::ops::Range;
use std::path::Path;

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};
use records::SuiteFile;

/// Jaro-Winkler similarity from which a name counts as a slip for another.
const LIKELY_SLIP: f64 = 0.75;

#[derive(Clone, Debug)]
pub struct Mistake {
    pub span: Range<usize>,
    pub message: String,
    pub help: Option<String>,
}

impl Mistake {
    pub fn at(span: Range<usize>, message: impl Into<String>) -> Self {
        Self { span, message: message.into(), help: None }
    }

    pub fn with_help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }

    /// `written` is not a `kind` that is known.
    pub fn unknown(
        span: Range<usize>,
        kind: &str,
        written: &str,
        known: impl IntoIterator<Item = impl AsRef<str>>,
    ) -> Self {
        Self::at(span, format!("unknown {kind} `{written}`")).with_help(suggest(written, known))
    }

    pub fn from_toml(error: &toml::de::Error, text: &str) -> Self {
        let (span, message) = (error.span().unwrap_or_default(), error.message());
        // serde words these as "unknown field `a`, expected one of `b`, `c`".
        let mut quoted = message.split('`').skip(1).step_by(2);
        let kind = [("unknown field", "key"), ("unknown variant", "value")]
            .into_iter()
            .find(|(start, _)| message.starts_with(start));
        match (kind, quoted.next()) {
            (Some((_, kind)), Some(written)) => Self::unknown(span, kind, written, quoted),
            _ => Self {
                help: look_alike_at(text, span.start),
                ..Self::at(span, message.replace("missing field", "missing key"))
            },
        }
    }

    pub fn render(&self, file: &SuiteFile, folder: &Path) -> anyhow::Error {
        let (path, text) = (folder.join(&file.file_name).display().to_string(), &file.text);
        let span =
            text.floor_char_boundary(self.span.start)..text.ceil_char_boundary(self.span.end);
        let snippet =
            Snippet::source(text).path(path).annotation(AnnotationKind::Primary.span(span));
        let group = Level::ERROR
            .primary_title(&self.message)
            .element(snippet)
            .elements(self.help.iter().map(|help| Level::HELP.message(help)));
        let rendered = Renderer::plain().render(&[group]);
        anyhow::anyhow!("{}", rendered.strip_prefix("error: ").unwrap_or(&rendered))
    }
}

/// Text pasted from a page or a word processor has spaces and quotes that only look like TOML's.
fn look_alike_at(text: &str, position: usize) -> Option<String> {
    let is_look_alike = |character: &char| {
        !character.is_ascii() && character.is_whitespace() || "“”‘’".contains(*character)
    };
    let found = text.get(position..)?.lines().next()?.chars().find(is_look_alike)?;
    Some(format!("this line has U+{:04X}, where a plain space or quote is needed", found as u32))
}

/// The nearest of `known`, if one is near, and then all of them.
pub fn suggest(written: &str, known: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let mut names: Vec<String> = Vec::new();
    for name in known {
        if !names.iter().any(|listed| listed == name.as_ref()) {
            names.push(name.as_ref().to_owned());
        }
    }
    let written: String = written.chars().take(100).flat_map(char::to_lowercase).collect();
    let similarity = |name: &&String| strsim::jaro_winkler(&written, &name.to_lowercase());
    let nearest = names
        .iter()
        .max_by(|a, b| similarity(a).total_cmp(&similarity(b)))
        .filter(|name| similarity(name) >= LIKELY_SLIP);
    match nearest {
        Some(name) => format!("did you mean `{name}`? The choices are {}", names.join(", ")),
        None if names.is_empty() => "there are none here".to_owned(),
        None => format!("the choices are {}", names.join(", ")),
    }
}
