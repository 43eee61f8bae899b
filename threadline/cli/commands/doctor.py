import click

from threadline.actions import doctor
from threadline.cli import options, output
from threadline.views.doctor import doctor_json, doctor_text


@click.command("doctor")
@click.option("--repair", is_flag=True, help="First rebuild caches, acknowledge damage and clear hook errors.")
@options.json_option
def command(repair: bool, as_json: bool) -> int:
    """Check the set-up, and say how to mend each fault.

    Runs every installed hook against a scratch store. Exits 1 if anything is wrong.

    \b
    Example:
      threadline doctor --repair
    """
    repaired = doctor.mend() if repair else []
    checks = doctor.examine()
    if as_json:
        output.say_json(doctor_json(checks, repaired))
    else:
        output.say(doctor_text(checks, repaired, output.style()))
    return int(any(check.problems for check in checks))
