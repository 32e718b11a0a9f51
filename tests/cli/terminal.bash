# shellcheck shell=bash
# A real pseudo-terminal of 100 by 30, which the first user types at. Call close_terminal from teardown.

# For a proxy's rule: stall until the test makes the file "resume".
# shellcheck disable=SC2034
UNTIL_RESUMED='timeout 60 sh -c "until [ -e resume ]; do sleep 0.05; done"'

terminal() {
    as_user1 SHELL=/bin/sh LC_ALL=C.UTF-8 tmux -S "$SCRATCH/terminal.$BATS_TEST_NUMBER" -f /dev/null "$@"
}

# open_terminal COMMAND...: when it ends, the screen shows "ended with STATUS".
open_terminal() {
    # shellcheck disable=SC2016
    terminal new-session -d -x 100 -y 30 sh -c 'trap : INT; "$@"; echo "ended with $?"; while read -r _; do :; done' sh "$@"
}

close_terminal() {
    terminal kill-server 2>/dev/null || true
}

type_text() {
    terminal send-keys -l -- "$1"
}

# press KEY...: by tmux's names, such as Enter, Tab, Up and C-c.
press() {
    terminal send-keys "$@"
}

enter() {
    type_text "$1"
    press Enter
}

screen() {
    terminal capture-pane -p -J | sed 's/ *$//'
}

screen_has() {
    [[ $(screen) == *"$1"* ]]
}

# The line of the cursor, up to the cursor.
line_is() {
    local x y line
    read -r x y < <(terminal display-message -p '#{cursor_x} #{cursor_y}')
    printf -v line '%-*s' "$x" "$(terminal capture-pane -p -S "$y" -E "$y")"
    [[ ${line:0:x} == "$1" ]]
}

# These two wait for it.
assert_screen() {
    wait_until screen_has "$1" || fail "no '$1' on the screen: $(screen)"
}

assert_typed() {
    wait_until line_is "$1" || fail "the line is not '$1': $(screen)"
}

# assert_completes PROMPT TYPED RESULT
assert_completes() {
    press C-e C-u
    assert_typed "$1"
    type_text "$2"
    press Tab
    assert_typed "$1$3"
}
