#[global_allocator]
static ALLOCATOR: wolfd::Allocator = wolfd::Allocator;

fn main() -> std::process::ExitCode {
    wolfd::server::main()
}
