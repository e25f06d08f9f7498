Register-ArgumentCompleter -Native -CommandName accelup, accelup.exe -ScriptBlock {
    param($partial, $command, $cursor)
    $typed = @($command.CommandElements | Select-Object -Skip 1 |
        Where-Object { $_.Extent.EndOffset -lt $cursor } | ForEach-Object { $_.Extent.Text })
    & $command.CommandElements[0].Value __complete @typed "$partial " | ForEach-Object {
        $word, $meaning = $_ -split "`t", 2
        if (-not $meaning) { $meaning = $word }
        [System.Management.Automation.CompletionResult]::new($word, $word, 'ParameterValue', $meaning)
    }
}
