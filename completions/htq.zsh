#compdef @COMMANDS@
# Completion of htq's commands for zsh. Each program works out its own choices.

local program=${${(Q)words[1]}/#\~\//$HOME/} kind ret=1
local -a lines chosen labels end
lines=(${(f)"$($program --complete "${(j: :)words[1,CURRENT-1]} $IPREFIX$QIPREFIX$PREFIX" "$PREFIX" 2>/dev/null </dev/null)"})
for kind in . +; do
    chosen=(${${(M)lines:#$kind*}#?})
    labels=("${(@)chosen%%$'\t'*}")
    [[ $kind == + ]] && end=(-S '')
    (($#chosen)) && compadd -U -Q -V htq -i "$IPREFIX" -I "$ISUFFIX" "$end[@]" -d labels -- "${(@)chosen#*$'\t'}" && ret=0
done
return ret
