import random

from playforms.jobs import output
from playforms.jobs.tables import jobs


def test_any_range_of_small_and_large_chunks_reads_back_exactly(instance):
    dice, lines = random.Random(1), []
    with instance.database.write() as connection:
        job_id = connection.scalar(jobs.insert().returning(jobs.c.id), {"status": "running"})
        for count in [1] * 300 + [30_000] + [2] * 150 + [30_000, 1]:
            printed = [f"{len(lines) + n} {'é' * dice.randrange(90)}\n" for n in range(count)]
            output.append(connection, job_id, "".join(printed))
            lines += printed
    total = len(lines)
    ranges = [(0, total), (0, 16), (0, 17), (total - 1, total), (total - 1, total + 5)]
    for first, stop in ranges + [sorted(dice.sample(range(total), 2)) for _ in range(10)]:
        pieces = [each.text for each in output.read_all(instance.database, job_id, first, stop)]
        assert "".join(pieces) == "".join(lines[first:stop])
        assert max(map(len, pieces)) <= 2**20 + output.CHUNK_CHARACTERS
    with instance.database.read() as connection:
        assert output.read(connection, job_id, 0, 300).next == 300
