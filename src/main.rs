fn main() -> std::process::ExitCode {
    overdraw::cli::main()
}
