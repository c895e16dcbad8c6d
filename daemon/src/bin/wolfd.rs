fn main() -> std::process::ExitCode {
    wolfd::server::main()
}
