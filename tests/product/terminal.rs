//! The notebook on any terminal and any link.

use downhill::notation::Line;
use downhill::tui::terminal::Terminal;

use crate::pty;

/// Nothing is known to make the notebook panic, so this test runs itself in a terminal and panics there.
#[test]
fn a_panic_restores_the_terminal_and_its_message_can_be_read() {
    if std::env::var_os("PANIC_IN_TERMINAL").is_some() {
        let mut terminal = Terminal::open().unwrap();
        terminal.draw(&[Line::plain("press a key")], None).unwrap();
        panic!("a fault after {:?}", terminal.wait(None));
    }
    let arguments = ["--nocapture", "a_panic_restores_the_terminal"];
    let mut pty = pty::command(std::env::current_exe().unwrap(), &arguments).env("PANIC_IN_TERMINAL", "1").spawn();
    pty.wait_for("press a key");
    assert!(pty.left_behind().contains(&"raw mode"));
    assert_eq!(pty.send("x").exit_code(), 101);
    assert!(pty.text().contains("\na fault after [Key(Char('x'))]"), "{}", pty.text());
    assert_eq!(pty.left_behind(), [""; 0]);
}
