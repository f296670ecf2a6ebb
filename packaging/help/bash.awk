# Completion for bash. Where it offers nothing, bash offers files.

END {
    print "# Made from the help of " ENVIRON["VERSION"] "."
    print "_seawall() {"
    print "    local word=${COMP_WORDS[COMP_CWORD]} before=${COMP_WORDS[COMP_CWORD-1]} words="
    print "    [[ $word != = ]] || word= # bash takes an equals sign for a word"
    print "    [[ $before != = ]] || before=${COMP_WORDS[COMP_CWORD-2]}"
    print "    [[ \" ${COMP_WORDS[*]:0:COMP_CWORD} \" != *' -- '* ]] || return 0"
    print "    case \"$COMP_CWORD ${COMP_WORDS[1]} $before $word\" in"
    printf "    '1 '*) words='--help --version"
    for (c = 1; c <= command_count; c++)
        printf " %s", command[c]
    print "' ;;"
    for (c = 1; c <= command_count; c++) {
        all = ""
        for (n = 1; n <= option_count[c]; n++) {
            all = all " " names[c, n]
            if (choices(c, n) != "")
                printf "    *' %s %s '*) words='%s' ;;\n", command[c], names[c, n], choices(c, n)
        }
        printf "    \"$COMP_CWORD %s $before -\"*) words='%s' ;;\n", command[c], substr(all, 2)
    }
    print "    esac"
    print "    COMPREPLY=($(compgen -W \"$words\" -- \"$word\"))"
    print "}"
    print "complete -o default -F _seawall seawall"
}
