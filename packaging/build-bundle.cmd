@echo off
rem Builds the Windows bundle as DIR\fvgui, and tries it: build-bundle.cmd DIR. Needs uv.
setlocal
if "%~1"=="" echo usage: build-bundle.cmd DIR
if "%~1"=="" exit /b 2
set "out=%~f1"
set "work=%TEMP%\fvgui-bundle-%RANDOM%"
set "checkout=%~dp0.."
mkdir "%work%"
pushd "%work%"

rem The bundle takes the CPU runtime: the GPU one is large, and useless without CUDA's libraries.
echo onnxruntime-gpu> excluded.txt
uv venv --quiet .venv
if errorlevel 1 goto end
uv pip install --quiet --python .venv --excludes excluded.txt --reinstall-package fvgui --group "%checkout%\pyproject.toml:bundle" "%checkout%"
if errorlevel 1 goto end
.venv\Scripts\pyinstaller --noconfirm --log-level WARN --distpath "%out%" "%checkout%\packaging\fvgui.spec"
if errorlevel 1 goto end
copy /y "%checkout%\LICENSE" "%out%\fvgui" >nul
copy /y "%checkout%\CHANGELOG.md" "%out%\fvgui" >nul
.venv\Scripts\python "%checkout%\packaging\try_install.py" "%out%\fvgui\fvgui.exe"

:end
set status=%errorlevel%
popd
rmdir /s /q "%work%"
exit /b %status%
