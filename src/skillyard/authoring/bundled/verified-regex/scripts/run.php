#!/usr/bin/env php
<?php
// Runs a case file on PHP's PCRE. Exit status: 0 all pass, 1 a case fails, 2 unusable input.

function load(string $path): array
{
    $json = preg_replace('/^\xEF\xBB\xBF/', '', file_get_contents($path));
    $spec = (object) json_decode($json, false, 512, JSON_THROW_ON_ERROR);
    if (!is_string($spec->pattern ?? null)) {
        throw new Exception('`pattern` must be a string');
    }
    $flags = property_exists($spec, 'flags') ? $spec->flags : '';
    if (!is_string($flags) || preg_match('/[^imsuD]/', $flags)) {
        throw new Exception('`flags` may hold only i, m, s, u and D');
    }
    $cases = [];
    foreach (['valid', 'invalid'] as $key) {
        $texts = $spec->$key ?? null;
        if (!is_array($texts) || !$texts || array_filter($texts, 'is_string') !== $texts) {
            throw new Exception("`$key` must be a list of one or more strings");
        }
        foreach ($texts as $text) {
            $cases[] = [$text, $key === 'valid'];
        }
    }
    $regex = delimited($spec->pattern) . $flags;
    accepts($regex, '');  // so that an invalid pattern fails before the table starts
    return [$regex, $cases];
}

// With a delimiter that the pattern lacks, the pattern needs no escaping and cannot add modifiers.
function delimited(string $pattern): string
{
    foreach (str_split("/~#%@!;,`\x01\x02\x03") as $delimiter) {
        if (strpos($pattern, $delimiter) === false) {
            return $delimiter . $pattern . $delimiter;
        }
    }
    throw new Exception('the pattern leaves no character free to delimit it');
}

// When PCRE gives up it returns false, which must not count as "rejected".
function accepts(string $regex, string $text): bool
{
    $result = preg_match($regex, $text);
    if ($result === false) {
        throw new Exception(preg_last_error_msg() . ' on ' . shown($text));
    }
    return $result === 1;
}

function shown(string $text): string
{
    return strtr(json_encode($text, JSON_UNESCAPED_SLASHES), ["\x7f" => '\u007f', '|' => '\|']);
}

function main(array $args): int
{
    if (count($args) !== 1) {
        throw new Exception('give the path of one case file');
    }
    [$regex, $cases] = load($args[0]);
    $word = fn (bool $accepts) => $accepts ? 'accept' : 'reject';
    echo "| Input | Expected | Got | Result |\n|---|---|---|---|\n";
    $passed = 0;
    foreach ($cases as [$text, $expected]) {
        $got = accepts($regex, $text);
        $passed += (int) ($got === $expected);
        printf("| %s | %s | %s | %s |\n", shown($text), $word($expected), $word($got), $got === $expected ? 'ok' : 'FAIL');
    }
    printf("\n%d of %d cases pass.\n", $passed, count($cases));
    return $passed === count($cases) ? 0 : 1;
}

// An invalid pattern or a missing file is only a warning to PHP.
set_error_handler(function (int $level, string $message) {
    throw new Exception($message);
});
try {
    exit(main(array_slice($argv, 1)));
} catch (Throwable $error) {
    fwrite(STDERR, "error: {$error->getMessage()}\n");
    exit(2);
}
