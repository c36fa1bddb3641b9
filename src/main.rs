fn main() -> std::process::ExitCode {
    loadlint::cli::main()
}
