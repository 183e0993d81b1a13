from PySide6.QtWidgets import QApplication

from fvgui.ui.shell.error_report import ErrorReporter


def test_a_bug_gives_a_report_to_copy_and_the_samples_stay(open_window, files):
    user = open_window()
    user.drop(*files(1, 0, 1))
    reporter = ErrorReporter(user.window)
    reporter.install()
    try:
        user.context.worker.submit(lambda: 1 / 0)
        user.until(lambda: user.dialog)
    finally:
        reporter.uninstall()
    user.answer("Copy report")
    assert "ZeroDivisionError" in QApplication.clipboard().text()
    user.answer("Carry on")
    user.name_and_enter("Ana")
    assert user.context.contents.names == ["Ana"]
