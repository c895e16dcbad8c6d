fn main() -> std::process::ExitCode {
    wolfd::cli::main()
}
