# Completion for fish.

function quoted(text) { return "'" escaped(text, "'\\", "\\") "'" }

END {
    print "# Made from the help of " ENVIRON["VERSION"] "."
    print "function __seawall_command_is"
    print "    set -l words (commandline -opc)"
    print "    test \"$words[2]\" = \"$argv[1]\""
    print "end"
    for (c = 1; c <= command_count; c++) {
        printf "complete -c seawall -n __seawall_command_is -f -a %s -d %s\n", command[c], quoted(summary[c])
        for (n = 1; n <= option_count[c]; n++) {
            printf "complete -c seawall -n '__seawall_command_is %s'", command[c]
            for (i = split(names[c, n], each, " "); i > 0; i--)
                printf " -%s %s", (each[i] ~ /^--/ ? "l" : length(each[i]) == 2 ? "s" : "o"),
                    substr(each[i], match(each[i], /[^-]/))
            if (needs_value(c, n))
                printf "%s", (takes_path(c, n) ? " -r" : " -x")
            if (choices(c, n) != "")
                printf " -a %s", quoted(choices(c, n))
            print " -d " quoted(about[c, n])
        }
    }
}
