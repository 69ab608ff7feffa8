# shellcheck shell=sh disable=SC2154
# Prints lines NAME=VALUE for the cloud that the folder $dmi names and for what its metadata service says of this host.
# On any other machine it prints nothing and sends nothing. $service, unless empty, replaces the service's URL.

dmi_says() {
    grep -qis "$2" "$dmi/$1"
}

# -q leaves ~/.curlrc unread, which could turn on redirects.
ask() {
    path=$1
    shift
    curl -q --silent --fail --noproxy '*' --max-time 2 "$@" "$service/$path"
}

# tell NAME PATH [CURL_OPTION...]: only the last part of the answer counts, and only if it looks like a name.
tell() {
    name=$1
    shift
    value=$(ask "$@") || return
    value=${value##*/}
    case $value in
    '' | *[!A-Za-z0-9._-]*) return 1 ;;
    esac
    echo "$name=$value"
}

ask_ec2() {
    token=$(ask latest/api/token -X PUT -H 'X-aws-ec2-metadata-token-ttl-seconds: 60') || return
    set -- -H "X-aws-ec2-metadata-token: $token"
    tell zone latest/meta-data/placement/availability-zone "$@" || return
    tell zone_id latest/meta-data/placement/availability-zone-id "$@"
    tell instance_type latest/meta-data/instance-type "$@"
}

ask_gcp() {
    set -- -H 'Metadata-Flavor: Google'
    tell zone computeMetadata/v1/instance/zone "$@" || return
    tell instance_type computeMetadata/v1/instance/machine-type "$@"
}

# A zone is a bare digit here, so it is given its region's name.
ask_azure() {
    folder=metadata/instance/compute query='api-version=2021-02-01&format=text'
    set -- -H 'Metadata: true'
    region=$(tell region "$folder/location?$query" "$@") || return
    echo "$region"
    zone=$(tell zone "$folder/zone?$query" "$@") && echo "zone=${region#*=}-${zone#*=}"
    tell instance_type "$folder/vmSize?$query" "$@"
}

if dmi_says sys_vendor '^Amazon EC2$' || dmi_says bios_version amazon; then
    cloud=EC2 asker=ask_ec2
elif dmi_says product_name '^Google\( Compute Engine\)\{0,1\}$'; then
    cloud=GCP asker=ask_gcp
    : "${service:=http://metadata.google.internal}"
elif dmi_says chassis_asset_tag '^7783-7084-3265-9085-8269-3286-77$'; then
    cloud=Azure asker=ask_azure
else
    exit 0
fi
: "${service:=http://169.254.169.254}"
echo "cloud=$cloud"
if command -v curl >/dev/null; then
    $asker || true
else
    echo 'cause=it has no curl'
fi
