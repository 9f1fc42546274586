fn main() -> std::process::ExitCode {
    downhill::main()
}
