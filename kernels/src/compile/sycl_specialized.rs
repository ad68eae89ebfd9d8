//! The wrappers of a SYCL kernel that takes a specialization constant.

use records::Route;

use super::sycl_source::each_parameter;
use crate::device::sycl::IS_NATIVE_SUFFIX;
use crate::program::Signature;

/// The last `constant_arguments` of the kernel's launch stand for the constant.
pub fn wrapper(
    route: Route,
    prefix: &str,
    scope: &str,
    kernel: &Signature,
    constant_arguments: usize,
) -> String {
    let own = kernel.parameters.len() - constant_arguments;
    let (symbol, function) =
        (format!("{prefix}{}", kernel.name), format!("{scope}::{}", kernel.name));
    let body = match route {
        Route::Driver => for_driver(&symbol, &function, kernel, own),
        Route::Runtime => for_runtime(&symbol, &function, kernel, own),
    };
    format!(
        "#include \"sycl_specialized.hpp\"\nBENCH_CONSTANT({symbol}_constant, {function});\n{body}"
    )
}

/// A free-function kernel cannot have a `kernel_handler`, so this is a function object. DPC++
/// makes each member a parameter of the PTX entry, and adds the buffer that emulates the constant.
fn for_driver(symbol: &str, function: &str, kernel: &Signature, own: usize) -> String {
    let members =
        each_parameter(kernel, |index, cpp_type| format!("{cpp_type} a{index}; "))[..own].concat();
    let arguments = each_parameter(kernel, |index, _| format!(", a{index}"))[..own].concat();
    format!(
        "struct __sycl_kernel_{symbol} {{
  {members}
  using Item = sycl::nd_item<bench::Shape<decltype(&{function})>::dimensions>;
  [[intel::kernel_args_restrict]] void operator()(Item item, sycl::kernel_handler constants) const {{
    {function}(item, {{constants.get_specialization_constant<{symbol}_constant>()}}{arguments});
  }}
}};
void {symbol}(sycl::handler& handler, __sycl_kernel_{symbol} kernel) {{
  handler.parallel_for(bench::nd_range<decltype(kernel)::Item::dimensions>(nullptr, nullptr), kernel);
}}"
    )
}

fn for_runtime(symbol: &str, function: &str, kernel: &Signature, own: usize) -> String {
    let words = each_parameter(kernel, |index, cpp_type| {
        format!("bench::argument<{cpp_type}>(words[{index}])")
    });
    let (arguments, parts) = (words[..own].join(", "), words[own..].join(", "));
    format!(
        "class {symbol}_name;
extern \"C\" const char* {symbol}(bench::Session* session,
    const std::uint32_t* grid, const std::uint32_t* block, const std::uint64_t* words) {{
  return session->guard([&] {{
    session->note(bench::submit_specialized<&{function}, {symbol}_constant, {symbol}_name>(
        *session->queue, grid, block, std::tuple{{{parts}}}, {arguments}));
  }});
}}
extern \"C\" const char* {symbol}{IS_NATIVE_SUFFIX}(bench::Session* session, bool* is_native) {{
  return session->guard([&] {{
    *is_native = bench::is_natively_specialized<{symbol}_name>(*session->queue);
  }});
}}"
    )
}

/// Gives the entries of function objects the plain names that free-function kernels have.
pub fn with_plain_entry_names(ptx: &str) -> String {
    let mangling = regex::Regex::new(r"_ZTS\d+__sycl_kernel_").expect("the pattern is valid");
    mangling.replace_all(ptx, "__sycl_kernel_").into_owned()
}
