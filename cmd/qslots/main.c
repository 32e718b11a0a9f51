#include "common/commands.h"

int main(int argc, char **argv)
{
    (void)argc;
    return cli_main(&cmd_qslots, argv);
}
