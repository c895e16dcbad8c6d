<#
.SYNOPSIS
Installs wolfd for this user from a release archive, and enrols a project.
.DESCRIPTION
install.ps1 [PROJECT [options for wolfctl init]]

WOLF_INSTALL_DIR chooses another folder than ~\.local\bin. WOLF_NO_SERVICE=1 installs no logon task.
It runs in Windows PowerShell 5.1 and in PowerShell 7.
#>
$ErrorActionPreference = 'Stop'
Set-StrictMode -Version Latest
$isOnWindows = [Environment]::OSVersion.Platform -eq 'Win32NT'
$ending = if ($isOnWindows) { '.exe' } else { '' }

function Exit-WithMessage([string] $message) {
    [Console]::Error.WriteLine($message)
    exit 1
}

function Assert-ArchiveIsWhole {
    $sums = Join-Path $PSScriptRoot 'SHA256SUMS'
    if (-not (Test-Path -LiteralPath $sums)) {
        Exit-WithMessage 'Run this from an unpacked release archive. From the source, use cargo install.'
    }
    foreach ($line in Get-Content -LiteralPath $sums) {
        $expected, $name = $line -split ' [ *]', 2
        $file = Join-Path $PSScriptRoot $name
        if (-not (Test-Path -LiteralPath $file) -or (Get-FileHash -LiteralPath $file).Hash -ne $expected) {
            Exit-WithMessage 'The archive is damaged. Fetch it again.'
        }
    }
}

# Windows lets a running program be moved, but not replaced. One that was moved earlier may still run.
function Install-Program([IO.FileInfo] $program, [string] $folder) {
    $target = Join-Path $folder $program.Name
    Copy-Item -LiteralPath $program.FullName -Destination "$target.new" -Force
    if (Test-Path -LiteralPath $target) {
        $number = 0
        do {
            $number++
            $aside = Join-Path $folder "$($program.BaseName).$number.old"
            Remove-Item -LiteralPath $aside -ErrorAction Ignore
        } while (Test-Path -LiteralPath $aside)
        [IO.File]::Move($target, $aside)
        [IO.File]::Move("$target.new", $target)
        Remove-Item -LiteralPath $aside -ErrorAction Ignore
    } else {
        [IO.File]::Move("$target.new", $target)
    }
    $target
}

# Through the registry, so that variables in the user's PATH stay variables.
function Add-ToUserPath([string] $folder) {
    $key = [Microsoft.Win32.Registry]::CurrentUser.CreateSubKey('Environment')
    $entries = @($key.GetValue('Path', '', 'DoNotExpandEnvironmentNames') -split ';' | Where-Object { $_ })
    if ($entries -notcontains $folder) {
        $key.SetValue('Path', ($entries + $folder) -join ';', 'ExpandString')
        # This call has Windows announce that the environment changed.
        [Environment]::SetEnvironmentVariable('WOLF_INSTALLING', $null, 'User')
    }
    $key.Close()
}

$project, $initOptions = $args
if ($project -in '-h', '--help') {
    Write-Output 'install.ps1 [PROJECT [options for wolfctl init]]'
    exit 0
}
if ($project -like '-*') {
    Exit-WithMessage "Name the project first: install.ps1 PROJECT $args"
}
if ($project -and -not (Test-Path -LiteralPath $project -PathType Container)) {
    Exit-WithMessage "$project is not a folder. Name the project to enrol."
}

Assert-ArchiveIsWhole
$programs = Get-ChildItem -LiteralPath (Join-Path $PSScriptRoot 'bin')
if ($isOnWindows) { $programs | Unblock-File }
& (Join-Path $PSScriptRoot "bin/wolfd$ending") --self-test | Out-Null
if ($LASTEXITCODE) { Exit-WithMessage 'The programs failed their self-test, so nothing was installed.' }

$userHome = if ($isOnWindows) { $env:USERPROFILE } else { $env:HOME }
$binDir = if ($env:WOLF_INSTALL_DIR) { $env:WOLF_INSTALL_DIR } else { Join-Path $userHome '.local/bin' }
$binDir = $ExecutionContext.SessionState.Path.GetUnresolvedProviderPathFromPSPath($binDir)
$docDir = Join-Path $userHome '.local/share/doc/wolfd'
$binDir, $docDir | ForEach-Object { $null = [IO.Directory]::CreateDirectory($_) }

$placed = @($programs | ForEach-Object { Install-Program $_ $binDir })
foreach ($file in Get-ChildItem -LiteralPath (Join-Path $PSScriptRoot 'share/doc/wolfd')) {
    $placed += $file.CopyTo((Join-Path $docDir $file.Name), $true).FullName
}
# What `wolfctl uninstall --self` removes. The files of earlier installations stay listed.
$list = Join-Path $docDir 'installed-files.txt'
if (Test-Path -LiteralPath $list) { $placed += [IO.File]::ReadAllLines($list) }
[IO.File]::WriteAllLines($list, [string[]] ($placed | Sort-Object -Unique))
Write-Output "Installed wolfd, wolfctl and wolf-hook in $binDir"

if (($env:PATH -split [IO.Path]::PathSeparator) -notcontains $binDir) {
    if ($isOnWindows) {
        Add-ToUserPath $binDir
        Write-Output 'That folder is now on your PATH. Open a new terminal before you start your agent.'
    } else {
        Write-Output 'Add that folder to PATH in your login profile, so that you and your agent can run wolfctl.'
    }
}

$wolfctl = Join-Path $binDir "wolfctl$ending"
if (-not $env:WOLF_NO_SERVICE) { & $wolfctl service install }
if ($env:WOLF_NO_SERVICE -or $LASTEXITCODE) {
    Write-Output 'No service was installed, so the daemon starts on demand.'
}

if (-not $project) {
    Write-Output 'Now run wolfctl init in a project.'
    exit 0
}
Push-Location -LiteralPath $project
try {
    & $wolfctl init $initOptions
} finally {
    Pop-Location
}
exit $LASTEXITCODE
