//! A user's source file and its local headers, as a compiler gets them.
//!
//! The files are renamed to lie in one folder, and `#line` gives messages the user's own names.

use std::path::{Component, Path, PathBuf};
use std::sync::LazyLock;

use regex::{Captures, Regex};

use crate::{Language, Program, SourceFile, source_file};

/// Beyond this, a source is taken to have pulled in a library's headers by mistake.
const MAX_FILES: usize = 256;

static LOCAL_INCLUDE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(?m)^([ \t]*#[ \t]*include[ \t]*)"([^"\n]+)""#).expect("the pattern is valid")
});

static LITERAL_OR_COMMENT: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#""(\\.|[^"\\\n])*"|'(\\.|[^'\\\n])'|//.*|(?s:/\*.*?\*/)"#)
        .expect("the pattern is valid")
});

#[derive(Clone, Debug)]
pub struct Source {
    language: Language,
    /// The file that the suite names comes first.
    files: Vec<SourceFile>,
}

impl Source {
    /// Follows `#include "..."` from the file at `path`. `read` gives `None` for a path with no
    /// file, which is left to the compiler: it may be a toolkit's header.
    pub fn gather(
        language: Language,
        path: &str,
        text: String,
        mut read: impl FnMut(&str) -> Result<Option<String>, String>,
    ) -> Result<Self, String> {
        let mut found = vec![(normalized(Path::new(path)), text)];
        let mut files = Vec::new();
        while let Some((path, text)) = found.get(files.len()).cloned() {
            let beside = |name: &str| normalized(&Path::new(&path).with_file_name(name));
            for include in LOCAL_INCLUDE.captures_iter(&text) {
                let header = beside(&include[2]);
                if found.iter().all(|(known, _)| *known != header) {
                    found.extend(read(&header)?.map(|text| (header, text)));
                }
                if found.len() > MAX_FILES {
                    return Err(format!("it includes more than {MAX_FILES} local files"));
                }
            }
            let text = LOCAL_INCLUDE.replace_all(&text, |include: &Captures<'_>| {
                let header = beside(&include[2]);
                match found.iter().position(|(known, _)| *known == header) {
                    Some(index) => format!("{}\"{}\"", &include[1], flat_name(index)),
                    None => include[0].to_owned(),
                }
            });
            let text = format!("#line 1 {}\n{text}\n", cpp_string(&path));
            files.push(SourceFile { name: flat_name(files.len()).into(), text: text.into() });
        }
        Ok(Self { language, files })
    }

    /// Whether the name occurs in the code, or may be pasted together there, which is as much as
    /// can be known without a compiler.
    pub fn mentions(&self, name: &str) -> bool {
        self.files.iter().any(|file| {
            let code = LITERAL_OR_COMMENT.replace_all(&file.text, " ");
            let mut words = code.split(|c: char| !c.is_alphanumeric() && c != '_');
            code.contains("##") || words.any(|word| word == name)
        })
    }

    /// The program of the kernel `entry`. It compiles only if the kernel takes `arguments`, each
    /// a name and a C++ type.
    pub(super) fn program(
        &self,
        entry: &str,
        defines: &[(String, String)],
        arguments: &[(&str, String)],
    ) -> Program {
        let mut lines = vec!["#include \"signature.hpp\"".to_owned()];
        // As options, the macros would reach the compiler's own headers too, where `T` is taken.
        lines.extend(defines.iter().map(|(name, value)| format!("#define {name} {value}")));
        lines.push(format!("#include \"{}\"\n#line 1 \"the suite\"", flat_name(0)));
        lines.extend(defines.iter().map(|(name, value)| assert_is_kept(name, value)));
        lines.extend(defines.iter().map(|(name, _)| format!("#undef {name}")));
        let mut assert = |condition: String, message: String| {
            let kernel = format!("bench::signature::Of<decltype(::{entry})>");
            lines.push(format!("static_assert({kernel}::{condition}, {});", cpp_string(&message)));
        };
        let count = arguments.len();
        assert(
            format!("count == {count}"),
            format!("the suite lists {count} arguments, but {entry} takes another number"),
        );
        for (index, (name, cpp_type)) in arguments.iter().enumerate() {
            assert(
                format!("takes<{index}, {cpp_type}>"),
                format!("the suite gives {name} the type {cpp_type}, but {entry} takes another"),
            );
        }

        let mut headers = self.files.clone();
        if self.language == Language::Cuda {
            headers
                .iter_mut()
                .for_each(|file| file.text = with_c_linkage(&file.text, entry).into());
        }
        headers.push(source_file!("signature.hpp"));
        let file = SourceFile { name: "entry.cpp".into(), text: (lines.join("\n") + "\n").into() };
        Program { batchable: false, ..Program::new(self.language, file, &headers) }
    }
}

/// A compiler only warns of a second `#define`, and then every point of a sweep is the same kernel.
fn assert_is_kept(name: &str, value: &str) -> String {
    let message = cpp_string(&format!(
        "the source defines {name} itself, which overrides the suite. Put its #define under #ifndef {name}, and remove any #undef"
    ));
    format!("static_assert(bench_same_text(BENCH_TEXT({name}), BENCH_TEXT({value})), {message});")
}

fn flat_name(index: usize) -> String {
    format!("user_{index}.hpp")
}

/// The driver finds a kernel by its plain name, so one that lacks `extern "C"` gets it.
fn with_c_linkage(text: &str, entry: &str) -> String {
    let words: Vec<usize> = text.match_indices(entry).map(|(start, _)| start).collect();
    let mut text = text.to_owned();
    for start in words.into_iter().rev() {
        let is_declared = text[start + entry.len()..].trim_start().starts_with('(')
            && text[..start].ends_with(char::is_whitespace);
        let head = text[..start].rfind([';', '{', '}']).map_or(0, |end| end + 1);
        let Some(global) = text[head..start].rfind("__global__").filter(|_| is_declared) else {
            continue;
        };
        let line = text[..head + global].rfind('\n').map_or(0, |end| end + 1).max(head);
        // Saying it twice is legal, so an `extern "C"` on the line above does no harm.
        if matches!(text[line..head + global].trim(), "" | "void") {
            text.insert_str(line, "extern \"C\" ");
        }
    }
    text
}

/// Resolves `.` and `..` by the text alone, as a run's attachments have no file system.
fn normalized(path: &Path) -> String {
    let mut plain = PathBuf::new();
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir if plain.file_name().is_some() => drop(plain.pop()),
            _ => plain.push(component),
        }
    }
    plain.to_string_lossy().into_owned()
}

fn cpp_string(text: &str) -> String {
    let text = text.replace(char::is_control, " ").replace('\\', "\\\\").replace('"', "\\\"");
    format!("\"{text}\"")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn headers_are_found_beside_the_file_that_includes_them() {
        let mut asked = Vec::new();
        let read = |path: &str| {
            asked.push(path.to_owned());
            Ok(match path {
                "common/math.h" => {
                    Some("#include \"./types.h\"\n #  include \"../k/a.cu\"".to_owned())
                }
                "common/types.h" => Some("#include \"math.h\"".to_owned()),
                _ => None,
            })
        };
        let text = "#include \"../common/math.h\"\r\n#include \"cuda_fp16.h\"".to_owned();
        let source = Source::gather(Language::Cuda, "./k/a.cu", text, read).unwrap();
        assert_eq!(asked, ["common/math.h", "k/cuda_fp16.h", "common/types.h"]);
        let texts: Vec<&str> = source.files.iter().map(|file| &*file.text).collect();
        assert_eq!(
            texts,
            [
                "#line 1 \"k/a.cu\"\n#include \"user_1.hpp\"\r\n#include \"cuda_fp16.h\"\n",
                "#line 1 \"common/math.h\"\n#include \"user_2.hpp\"\n #  include \"user_0.hpp\"\n",
                "#line 1 \"common/types.h\"\n#include \"user_1.hpp\"\n",
            ]
        );
    }

    #[test]
    fn a_name_in_a_comment_or_a_string_is_not_mentioned() {
        let text = "// ##### A\n/* B\n C */ f('\"', D, \"// E\", F); /* G */";
        let source = Source::gather(Language::Cuda, "H.cu", text.to_owned(), |_| Ok(None)).unwrap();
        let names = ["A", "B", "C", "D", "E", "F", "G", "H"].into_iter();
        assert_eq!(names.filter(|name| source.mentions(name)).collect::<Vec<_>>(), ["D", "F"]);
    }

    #[test]
    fn only_the_entry_gets_c_linkage() {
        let changed = [
            "__global__ void add(int n) {}",
            "void __global__ add (int n);",
            "__global__ void __launch_bounds__(BLOCK)\n    add(int n) {}",
        ];
        for text in changed {
            let wanted = format!("// add\nextern \"C\" {text}");
            assert_eq!(with_c_linkage(&format!("// add\n{text}"), "add"), wanted);
        }
        let kept = [
            "extern \"C\" __global__ void add(int n) {}",
            "__global__ void padd(int n) {}\n__global__ void add2(int n) { add(n); }",
            "// __global__ void add(int n)",
        ];
        kept.into_iter().for_each(|text| assert_eq!(with_c_linkage(text, "add"), text));
    }
}
