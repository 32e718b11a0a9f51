# shellcheck shell=bash
# Completion of htq's commands for bash. Each program works out its own choices.

_htq() {
    local program=${1/#\~\//$HOME/} lines labels
    mapfile -t lines < <("$program" --complete "${COMP_LINE:0:COMP_POINT}" "$2" 2>/dev/null </dev/null)
    COMPREPLY=("${lines[@]#*$'\t'}")
    if ((${#lines[@]} > 1 && COMP_TYPE == 63)); then
        # The choices are only being listed.
        labels=("${lines[@]%%$'\t'*}")
        COMPREPLY=("${labels[@]#?}")
    elif ((${#lines[@]} == 1)) && [[ ${lines[0]} == +* ]]; then
        # After a single choice, bash would close an open quote.
        COMPREPLY+=("${COMPREPLY[0]} ")
    fi
}

complete -o nosort -F _htq @COMMANDS@
